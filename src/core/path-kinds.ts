// Tells from a path whether a file is a test, a sample, prose, a notebook or a binary asset.
const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__|e2e|cypress|testsuite|(unit|integration|e2e|smoke)[-_]tests?)\//i;
/** Source sets and projects such as `src/intTest/`, `src/testFixtures/` and `Shop.Tests/`. */
const TEST_MODULE = /(^|\/)(src\/([a-z]+Test|testFixtures)|[\w.]*[a-z.]Tests)\//;
/** `a.test.ts`, `a.test-d.ts`, `a.cy.js`, `a_test.go`, `a_spec.rb`, `test_a.py`, `tests.rs`. */
const TEST_FILE =
  /(\.(test|test-d|spec|cy|e2e)\.[cm]?[jt]sx?|_(test|unittest|spec)\.(go|py|rb|rs|c|cc|cpp|exs?|dart|ts|js)|(^|\/)(test_[^/]*\.(py|c|cc|cpp|rb)|(tests?|conftest)\.(py|rs|[cm]?[jt]s)))$/;
/** `CartTest.java`, `CartTests.cs`, `CartIT.kt`. */
const TEST_CLASS = /[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|php|swift)$/;

const SAMPLE_FOLDER =
  /(^|\/)_*((test[-_]?)?fixtures?|test[-_]?data|examples?|samples?|demos?|docs?|documentation|mocks?|snapshots)_*\//i;
/** `com/example/` is a package name, which real JVM code has too. */
const EXAMPLE_PACKAGE = /\/(com|org|net|io)\/(example|sample|demo)\//;
/** `.env.example`, `config.sample.yml`, `README.md`. */
const SAMPLE_FILE = /(^|\/)(README[^/]*|[^/]*[.-](example|sample)(\.\w+)?)$/i;

const PROSE_EXTENSION = /\.(md|mdx|mdc|markdown|rst|adoc|asciidoc|txt|textile|org|tex|pod|rdoc)$/i;
const PROSE_NAME = /(^|\/)(README|CHANGELOG|CHANGES|NEWS|LICEN[CS]E|COPYING|NOTICE|AUTHORS)$/;
/** Text files that a build tool reads. */
const BUILD_TEXT =
  /(^|\/)(CMakeLists|meson_options|[\w-]*(requirements|constraints)[\w.-]*)\.txt$/i;

/** Images, fonts, sound and video, documents, archives, and compiled code. */
export const BINARY_ASSET_EXTENSIONS = [
  "png,jpg,jpeg,gif,webp,avif,bmp,ico,icns,tif,tiff,psd",
  "woff,woff2,ttf,otf,eot",
  "mp3,mp4,m4a,mov,ogg,wav,flac,webm",
  "pdf,docx,xlsx,pptx",
  "zip,tar,gz,tgz,bz2,xz,zst,7z,jar,whl",
  "exe,dll,so,dylib,class,pyc,wasm",
];
const BINARY_ASSET = new RegExp(`\\.(?:${BINARY_ASSET_EXTENSIONS.join().replaceAll(",", "|")})$`);

/** Tests, and whatever is kept with them. */
export function isTestPath(path: string): boolean {
  return [TEST_FOLDER, TEST_MODULE, TEST_FILE, TEST_CLASS].some((pattern) => pattern.test(path));
}

/** Fixtures, examples and documentation: what is shown or tested against, rather than run. */
export function isSamplePath(path: string): boolean {
  return SAMPLE_FOLDER.test(path.replace(EXAMPLE_PACKAGE, "/")) || SAMPLE_FILE.test(path);
}

/** Text that is written for people to read. */
export function isProsePath(path: string): boolean {
  return (PROSE_EXTENSION.test(path) && !BUILD_TEXT.test(path)) || PROSE_NAME.test(path);
}

export function isNotebookPath(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/** Such files are most of the bytes of many repositories, and a search skips them. */
export function isBinaryAsset(path: string): boolean {
  return BINARY_ASSET.test(path);
}
