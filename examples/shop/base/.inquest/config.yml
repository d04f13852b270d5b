commands:
  testFile: node --test {file}
  check: node --test
