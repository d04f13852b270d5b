commands:
  testFile: node --test {file}
