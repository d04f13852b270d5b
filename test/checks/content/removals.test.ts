import { diff, testTable } from "./table.js";

const JS_TEST = "test/row*.test.ts";
const PYTHON_TEST = "tests/test_row*.py";
const GO_TEST = "src/row*_test.go";
const JAVA_TEST = "src/test/java/Row*Test.java";
const RUST_TEST = "tests/row*.rs";
const C_TEST = "test/row*.c";
const PHP_TEST = "tests/Row*Test.php";

testTable({
  "DEL-01": {
    lead: [
      ["ts", diff("function pay(user) {", "-  if (!user.active) return;", "  charge(user);", "}")],
      ["ts", diff("async function close() {", "-  await flush(log);", "+  flush(log);", "}")],
      ["js", diff("function stop() {", "-  clearInterval(timer);", "  done();", "}")],
      ["js", diff("-if (locked) throw new Busy();", "+// if (locked) throw new Busy();")],
      ["py", diff("-@login_required", "def profile(request):", "    return page")],
      ["py", diff("def cut(n):", "-    if n < 0:", "-        raise ValueError(n)", "    go(n)")],
      ["go", diff("func add() {", "-\tmu.Lock()", "-\tdefer mu.Unlock()", "\tcount++", "}")],
      ["go", diff("func read() {", "\tf := open()", "-\tdefer f.Close()", "\tuse(f)", "}")],
      ["java", diff("class A {", '-  @PreAuthorize("admin")', "  void wipe() {}", "}")],
      ["java", diff("switch (a) {", "  default:", "-    throw new Unknown(a);", "}")],
      ["rs", diff("fn at(i: usize) {", "-    if i > MAX {", "-        return;", "-    }", "}")],
      ["c", diff("void end(void) {", "-    free(buffer);", "    done();", "}")],
      ["php", diff("<?php", "function edit() {", "-    $this->authorize('edit');", "}")],
      ["js", diff('-app.get("/admin", requireAuth, show);', '+app.get("/admin", show);')],
      ["rb", diff("def pay(user)", "-  return unless user.active?", "  charge(user)", "end")],
      ["rb", diff("def edit", "-  authorize! :edit, @post", "  render", "end")],
      ["php", diff("<?php", "-if (!$user) die();", "show();")],
    ],
    nothing: [
      ["ts", diff("-if (!cart) return;", "load();", "check();", "+if (!cart) return;")],
      ["ts", diff("-if (size > 1) return;", "+if (size > 2) return;")],
      ["ts", diff("-const a = await load(1);", "-return a;", "+return load(1);")],
      ["js", diff("-function old(a) {", "-  if (!a) throw new Error();", "-}", "keep();")],
      ["js", diff("-// if (gone) return;", "keep();")],
      ["py", diff("-@admin_required", "-def old(request):", "-    pass", "keep()")],
      ["py", diff("def run():", "-    if verbose:", "-        log()", "    return 1")],
      [
        "go",
        diff("func f() {", "-\terr := warm()", "-\tif err != nil {", "-\t\treturn", "-\t}", "}"),
      ],
      ["java", diff("class B {", "-  @Deprecated", "  void keep() {}", "}")],
      ["rs", diff("-fn old() {", '-    panic!("no");', "-}", "fn keep() {}")],
      ["c", diff("void g(void) {", "-    char *p = make();", "-    free(p);", "}")],
      ["php", ["<?php\nif ($gone) throw new Gone();\n", null]],
      [JS_TEST, diff("-if (!ready) return;", "run();")],
      ["js", diff('-app.get("/retired", requireAuth, retired);', "keep();")],
      ["js", diff('-app.put("/a", checkAuth, save);', '+app.put("/a", mayWrite, save);')],
    ],
  },
  "TEST-01": {
    medium: [
      [JS_TEST, diff('-it("adds", () => {});', '+it.only("adds", () => {});')],
      [JS_TEST, 'test.describe.only("cart", () => {});'],
      ["src/row*.spec.js", "  fit('sums', function () {});"],
      [JS_TEST, 'describe.only.each([1])("%s", () => {});'],
      [JS_TEST, 'test("takes", { only: true }, () => {});'],
      [PYTHON_TEST, "@pytest.mark.only\ndef test_one(): pass"],
      [GO_TEST, 'FIt("adds", func() {})'],
      [PHP_TEST, "<?php\nit('adds', function () {\n})->only();"],
    ],
    lead: [["tests/format/row*.js", 'it.only("may be input to a test", () => {});']],
    nothing: [
      [JS_TEST, "test.only = (name, run) => {\n  it.only(name, run);\n};"],
      [JS_TEST, 'fit(points, 2);\nfit("cover");\nmodel.fit("a", b);'],
      [JS_TEST, '// it.only("adds", () => {});'],
      [JS_TEST, 'lint(`\nit.only("in a string", () => {});\n`);'],
      ["js", 'fit("width", () => {});'],
      ["test/fixtures/row*.js", 'it.only("is a fixture", () => {});'],
      [PYTHON_TEST, "fit('model', data)\nUser.objects.only('name')"],
      [GO_TEST, 'Fit("line", points)'],
      [PHP_TEST, "<?php $request->only('name');"],
    ],
  },
  "TEST-02": {
    lead: [
      [JS_TEST, diff('-it("rounds", () => {});', '+it.skip("rounds", () => {});')],
      [JS_TEST, diff('it("a", () => {', "-  expect(total).toBe(3);", "  run();", "});")],
      [JS_TEST, diff('-it("is hidden", () => {});', '+// it("is hidden", () => {});')],
      [JS_TEST, ['it("goes with its whole file", () => {});\n', null]],
      [PYTHON_TEST, diff('+@pytest.mark.skip(reason="flaky")', "def test_a(): pass")],
      [PYTHON_TEST, diff("def test_b():", "    run()", "-    assert total == 3")],
      [GO_TEST, diff("func TestA(t *testing.T) {", '+\tt.Skip("flaky")', "}")],
      [JAVA_TEST, diff("+@Disabled", "@Test", "void adds() {}")],
      [JAVA_TEST, diff("class T {", "-@Test", "-void subtracts() {}", "}")],
      ["rs", diff("#[cfg(test)]", "mod tests {", "#[test]", "+#[ignore]", "fn adds() {}", "}")],
      ["rs", diff("#[test]", '+#[ignore = "slow"]', "fn sorts() {}")],
      ["tests/Row*Tests.cs", diff("-[Fact]", '+[Fact(Skip = "flaky")]', "void Adds() {}")],
      ["tests/Row*Tests.cs", diff("void Sums() {", "-  Assert.Equal(3, sum);", "}")],
      [JS_TEST, diff('-test("cuts", () => {});', '+test("cuts", { skip: true }, () => {});')],
      [C_TEST, diff("void test_a(void) {", "-    assert(sum == 3);", "}")],
      [PHP_TEST, diff("<?php", "function testA() {", "+    $this->markTestSkipped();", "}")],
    ],
    nothing: [
      [JS_TEST, diff('-it("old name", () => {});', '+it("new name", () => {});')],
      [JS_TEST, diff("-expect(a).toBe(1);", "+expect(a).toBe(2);")],
      [JS_TEST, diff('-it("moves away", () => {});', "stays();")],
      [JS_TEST, diff("remains();", '+it("moves away", () => {});')],
      [JS_TEST, 'test.skip(isWindows, "needs a shell");'],
      [JS_TEST, 'test("links", { skip: isWindows }, () => {});'],
      ["test/coupon.test.ts", ['it("goes with what it tests", () => {});\n', null]],
      ["src/coupon.ts", ["export const coupon = 1;\n", null]],
      [PYTHON_TEST, diff("+@pytest.mark.skipif(WINDOWS)", "def test_c(): pass")],
      [GO_TEST, diff("func TestB() {", "+\tif testing.Short() {", "+\t\tt.Skip()", "+\t}", "}")],
      [JAVA_TEST, diff("+@DisabledOnOs(WINDOWS)", "@Test", "void links() {}")],
      [RUST_TEST, diff("-assert!(a == b);", "+assert_eq!(a, b);")],
      ["c", diff("void f(void) {", "-    assert(pointer);", "}")],
      [PHP_TEST, diff("<?php", "+if (!$redis) {", "+    $this->markTestSkipped('redis');", "+}")],
    ],
  },
});
