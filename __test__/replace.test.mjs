import assert from 'node:assert/strict'
import { test } from 'node:test'
import { block, checkEdits, snapshot, start, utf16 } from './helpers.mjs'

const swap = (old_string, new_string, more) => ({ old_string, new_string, ...more })
const latin1 = (text) => Buffer.from(text, 'latin1')
const nfd = (text) => text.normalize('NFD')
const replaces = async (t, cases) => checkEdits(await start(t), 'search_replace', 'a.txt', cases)

test('bytes outside the edit stay, and new text follows its neighbours', (t) =>
  replaces(t, [
    ['a\r\nb\nc\r\nd\n', swap('a\nb\nc', 'a\nB\nB2\nc\nc2'), 'a\r\nB\nB2\nc\r\nc2\r\nd\n'],
    ['a\rb\r', swap('a\nb', 'a\nx\nb'), 'a\rx\rb\r'],
    ['a\r\nb\r\n', swap('\nb', ''), 'a\r\n'],
    ['a\nb\n', swap('a\r\nb', 'x\r\ny'), 'x\ny\n'],
    [utf16('😀\r\nb', 'be'), swap('b', '中\nc'), utf16('😀\r\n中\r\nc', 'be')],
    [latin1('\xc3\xa9 \xff x\n'), swap('é \ufffd x', 'é \ufffd y'), latin1('\xc3\xa9 \xff y\n')],
    [latin1('# coding: cp1252\n\xe9=1\n'), swap('=1', '=€'), latin1('# coding: cp1252\n\xe9=\x80\n')],
    [latin1('# coding: cp1252\n\xe9=1\n'), swap('=1', '=中'), /windows-1252 cannot hold '中' \(U\+4E2D\)/],
    [latin1('# coding: sjis\n\x95\x5c=1\n'), swap('=1', '=¥'), /cannot hold '¥'/],
    [latin1('# coding: sjis\n\x95\x5c=1\n'), swap('\\', '/'), /not found/],
    ['x', swap('x', '$& $1 \\n'), '$& $1 \\n'],
    [latin1('\0\x01x'), swap('x', 'y'), /binary/],
  ]))

test('indentation is forgiven when it differs consistently', (t) =>
  replaces(t, [
    [
      '{\n\tif a {\n\t\tb\n\t}\n}\n',
      swap('  if a {\n    b\n  }', '  if a {\n    if c {\n      b\n    }\n  }'),
      '{\n\tif a {\n\t\tif c {\n\t\t\tb\n\t\t}\n\t}\n}\n',
    ],
    ['a:\n    b:\n        c\n', swap('b:\n\tc', 'b:\n\tc:\n\t\td'), 'a:\n    b:\n        c:\n            d\n'],
    ['a\n  b\n    c\n', swap('    b\n        c', '    b\n        c\n            d'), 'a\n  b\n    c\n      d\n'],
    ['x = f(\n\ta,\n)\n', swap('f(\n    a,\n)', 'g(\n    a,\n    b,\n)'), 'x = g(\n\ta,\n\tb,\n)\n'],
    ['if x:\n    a\n\n    b\n', swap('a\n\nb\n', 'b\n\na\n'), 'if x:\n    b\n\n    a\n'],
    ['if x:\n    a\nb\n', swap('a\n    b', 'c'), /not found/],
    ['if x:\n    a\n        b\n', swap('a\nb', 'c'), /not found/],
    ['\ta\n\tb\n\t\ta\n\t\tb\n', swap('a\nb', 'c'), /2 matches/],
    ['  a\n  b\na\nb\n', swap('a\nb', 'c'), '  a\n  b\nc\n'],
  ]))

test('trailing spaces and look-alikes are forgiven, and keep the form that they had', (t) =>
  replaces(t, [
    ['a  \nb\t\nc\n', swap('a\nb\nc', 'a\nb\nC'), 'a  \nb\t\nC\n'],
    ['a\nb\n', swap('a \nb ', 'x\ny'), 'x\ny\n'],
    ['ab\n', swap('a ', 'x'), /not found/],
    [nfd('é one\ncafé two\né\n'), swap('café two', 'café 2'), nfd('é one\ncafé 2\né\n')],
    [nfd('한글 a\n'), swap('한글 a', '한글 b'), nfd('한글 b\n')],
    [
      '“wait…” – it’s\u00a0old\n',
      swap('"wait..." - it\'s old', '"wait..." - it\'s new "x"'),
      '“wait…” – it’s\u00a0new "x"\n',
    ],
    ['wait…\n', swap('wait.', 'go.'), /not found/],
    ['say "hi"\n', swap('"hi"', '“hi”'), 'say “hi”\n'],
    ['a\nb\n', swap('a\n', 'a  \n'), 'a  \nb\n'],
  ]))

test('a refusal says how to succeed', (t) =>
  replaces(t, [
    [
      'x()\ny()\nx()\n',
      swap('x()', 'z()'),
      /^2 matches in a.txt.*\nline 1: x\(\)\nline 3: x\(\)\n--- .*allow_multiple_matches/,
    ],
    ['aaa', swap('aa', 'b'), /^2 matches/],
    ['aaaaa', swap('aa', 'b', { allow_multiple_matches: true }), 'bba'],
    ['x\ny\nx\n', swap('x', 'z', { line: 2 }), /not at line 2[^]*line 1: x\nline 3: x/],
    ['a', swap('', 'b'), /is empty/],
    [
      'start\nconst total = 1\u200b0\nend\n',
      swap('const total = 10', 'x'),
      /lines 2-2:[^]*Line 2 is "const total = 1\\u\{200b\}0"\n--- but you sent "const total = 10"/,
    ],
    ['limit = 20\n', swap('limit = 10', 'limit = 20'), /already there, at line 1/],
    ['one\n', swap('something else entirely', 'x'), /Nothing in the file is close/],
  ]))

test('blocks apply in any order, or not at all', async (t) => {
  const server = await start(t, { files: { 'b.txt': 'b\n' } })
  const blocks = (...pairs) => ({ blockContent: pairs.map((pair) => block('a.txt', ...pair)).join('\n') })
  await checkEdits(server, 'edit_block', 'a.txt', [
    ['a\nb\nc\n', blocks(['c', 'a'], ['a', 'c']), 'c\nb\na\n'],
    ['a\r\nb\r\nc', blocks(['b', null], ['c', null]), 'a\r\n'],
    ['a\nb\nc\n', blocks(['b', '']), 'a\n\nc\n'],
    [
      'a\n',
      { blockContent: `a.txt\r\n\`\`\`js\r\n<<<<<<< SEARCH\r\na\r\n=======\r\nb\r\n>>>>>>> REPLACE\r\n\`\`\`` },
      'b\n',
    ],
    ['a\nb\n', blocks(['a\nb', 'x'], ['b', 'y']), /Blocks 1 and 2 overlap/],
    ['a\n', blocks(['a', 'b'], ['q', 'r']), /^Block 2 failed/],
    ['a\n', blocks([null, 'b']), /has content/],
    ['a\n', blocks(['a\n=======', 'b']), /search_replace/],
    ['a\n', blocks(['a', '>>>>>>> REPLACE\nb']), /outside a block/],
    ['a\n', { blockContent: 'a.txt\n<<<<<<< SEARCH\na\n=======\nb' }, /not closed.*search_replace/],
    ['a\n', { blockContent: 'just words' }, /No block/],
  ])
  const before = snapshot(server.cwd)
  const blockContent = block('new/deep/c.txt', null, 'c') + block('b.txt', 'b', 'B')
  assert.match(await server.ok('edit_block', { blockContent, dry_run: true }), /^Would change 2 files/)
  assert.deepEqual(snapshot(server.cwd), before)
  await server.ok('edit_block', { blockContent })
  assert.deepEqual([server.read('new/deep/c.txt'), server.read('b.txt')], ['c\n', 'B\n'])
})

test('the reply is short: the delta, a diff, the leniency, the undo id and the workspace', async (t) => {
  const { ok, cwd } = await start(t, { files: { 'a.js': `\tfirst()\n${'more()\n'.repeat(5000)}` } })
  const reply = await ok('search_replace', { file_path: 'a.js', ...swap('  first()', '  zero()\n  first()') })
  assert.equal(
    reply.replace(/id: \w+/, 'id: ID'),
    `a.js: 5001 → 5002 lines (+1)\n+1: \tzero()\n 2: \tfirst()\n--- Matched ignoring indentation.\n--- Undo id: ID. Workspace: ${cwd}`,
  )
  assert.ok(
    (await ok('write_file', { path: 'a.js', content: 'other()\n'.repeat(5000), force: true })).split('\n').length < 50,
  )
})

test('only syntax errors that the edit introduced are reported, and the edit is kept', async (t) => {
  const { ok, read } = await start(t, {
    files: { 'a.py': 'def old(:\n    pass\n\n\ndef f():\n    return 1\n', 'a.json': '{"a": 1}\n' },
  })
  assert.doesNotMatch(
    await ok('search_replace', { file_path: 'a.py', ...swap('return 1', 'x = 1\n    return x') }),
    /syntax error/,
  )
  assert.match(
    await ok('search_replace', { file_path: 'a.py', ...swap('x = 1', 'x = 1 +* 2') }),
    /New syntax error at a.py:6/,
  )
  assert.match(
    await ok('search_replace', { file_path: 'a.json', ...swap('1', '1 "b": 2') }),
    /New syntax error at a.json:1/,
  )
  assert.equal(read('a.json'), '{"a": 1 "b": 2}\n')
})

test('a miss in a large file is answered, and holds up no other call', async (t) => {
  const big = Array.from({ length: 300_000 }, (_, index) => `\tconst value${index} = compute(${index}) // é \r\n`).join(
    '',
  )
  const { call } = await start(t, { files: { 'big.txt': big, 'small.txt': 'a' } })
  const miss = call('search_replace', { file_path: 'big.txt', ...swap('const value7777 = compute(7778)', 'x') })
  const first = await Promise.race([miss, call('search_replace', { file_path: 'small.txt', ...swap('a', 'b') })])
  assert.match(first.text, /^small.txt/)
  assert.match((await miss).text, /nearest text, lines 777\d/)
})

test("a match that starts inside a line's indentation is a shift", (t) =>
  replaces(t, [
    ['a:\n    b: 1\n', swap('  b: 1', '  b: 1\n  c:\n    d: 2'), 'a:\n    b: 1\n    c:\n      d: 2\n'],
    ['\t\tb\r\n\t\tc\r\n', swap('\tb\n', '\ta\n\tb\n'), '\t\ta\r\n\t\tb\r\n\t\tc\r\n'],
    ['  x\n    x\n', swap('  x', '  y'), '  y\n    x\n'],
    ['  x\n    x\n', swap('  x', '  y\n  z', { line: 2 }), '  x\n    y\n    z\n'],
    ['  x\n    x\n', swap('  x', '  y', { allow_multiple_matches: true }), '  y\n    y\n'],
    ['    a\n    b\n', swap('  a\n    b', '  A\n    B'), '    A\n    B\n'],
    ['    a\n', swap('  ', '\t', { allow_multiple_matches: true }), '\t\ta\n'],
  ]))

test('forgiven indentation never moves the inside of a heredoc or a string', async (t) => {
  const server = await start(t)
  const adding = (head, tail, added, expected) => [
    `${head}\n    a()\n    b()\n${tail}`,
    swap('a()\nb()', `a()\n${added}\nb()`),
    `${head}\n    a()\n${expected}\n    b()\n${tail}`,
  ]
  const cases = {
    'a.sh': [
      ['f() {\n  a\n  b\n}\n', swap('a\nb', 'a\ncat <<E\n x\n\nE\nb'), 'f() {\n  a\n  cat <<E\n x\n\nE\n  b\n}\n'],
      [
        'f() {\n  cat <<E\nx\nE\n  b\n}\n',
        swap('cat <<E\nx\nE\nb', 'cat <<E\ny\nE\nc'),
        'f() {\n  cat <<E\ny\nE\n  c\n}\n',
      ],
    ],
    'a.py': [
      adding('def f():', '', "s = '''\n x\n'''", "    s = '''\n x\n'''"),
      adding('def f():', '', "def g():\n    '''A\n    b'''", "    def g():\n        '''A\n        b'''"),
      ["s = '''\n    x\n    y\n'''\n", swap('x\ny', 'x\nz\ny'), "s = '''\n    x\n    z\n    y\n'''\n"],
    ],
    'a.jsx': [
      adding('function f() {', '}\n', 'c(`\nx ${1}\ny`)', '    c(`\nx ${1}\ny`)'),
      adding('function f() {', '}\n', 'c(<p>\n  x\n</p>)', '    c(<p>\n      x\n    </p>)'),
    ],
    'a.go': [adding('func f() {', '}\n', 'c(`\nx`)', '    c(`\nx`)')],
    'a.rb': [adding('def f', 'end\n', 'c(<<E)\nx\nE', '    c(<<E)\nx\nE')],
    'a.pl': [adding('sub f {', '}\n', 'print <<"E";\nx\nE', '    print <<"E";\nx\nE')],
    'a.yml': [adding('run: |', '', 'c()', '    c()')],
    'a.md': [adding('- item', '', '- c\n  d', '    - c\n      d')],
  }
  for (const [name, each] of Object.entries(cases)) await checkEdits(server, 'search_replace', name, each)
})

test('an ast pattern takes no node that has a token which it does not cover', async (t) => {
  const server = await start(t)
  const swap = (pattern, replacement) => ({ pattern, replacement, mode: 'ast' })
  await checkEdits(server, 'replace_in_files', 'a.js', [
    ['if (a) b(); else c()\n', swap('if ($A) $B', 'when($A)'), /No matches/],
    ['try { a() } catch (e) { b() } finally { c() }\n', swap('try { $A } catch ($E) { $B }', '$A'), /No matches/],
    ['async function f() {}\n', swap('function $F() {}', 'const $F = () => {}'), /No matches/],
    ["import { a, b } from 'm'\n", swap("import { a } from 'm'", "import a from 'm'"), /No matches/],
    ['for (x of y) log(x);\n', swap('log($A);', 'pre(); log($A);'), /regroup the code around it:\na.js:1/],
    ['if (a) log(1); else b();\n', swap('log($A);', 'if (D) log($A);'), /regroup/],
    ['ok && log(2)\nnext()\n', swap('log(2)', ''), /regroup/],
    ['let q = y\nadd(a, b).go()\n', swap('add($A, $B)', '$A + $B'), /regroup/],
    ['a();\nlog(1);\nlog(2);\n', swap('log($A)', 'pre(); out($A)'), 'a();\npre(); out(1);\npre(); out(2);\n'],
    ['f = () => freeze({ a: 1 })\n', swap('freeze($A)', '$A'), 'f = () => ({ a: 1 })\n'],
    ['const f = () => a(5);', swap('a($A)', 'b($A)\nc($A)'), /regroup/],
    [
      'switch (x) { case 1: log(1); break; }\n',
      swap('log($A);', 'a(); b();'),
      'switch (x) { case 1: a(); b(); break; }\n',
    ],
    ['x = f(1) ?? a-f(b)\n', swap('f($A)', '-$A.g()'), 'x = -(1).g() ?? a- -b.g()\n'],
    ['x = f(c) ?? d\n', swap('f($A)', '$A || 0'), 'x = (c || 0) ?? d\n'],
    ['g(a, ...b)\n', swap('g($A, $B)', 'g($B, $A)'), /spread argument/],
    ['twice(a + b)\n', swap('twice($A)', '$A * 2'), '(a + b) * 2\n'],
  ])
  await checkEdits(server, 'replace_in_files', 'a.py', [
    ['if a:\n    b()\n    c()\n', swap('if $A:\n    b()', 'run($A)'), /No matches/],
    ['for a in b:\n    c()\nelse:\n    d()\n', swap('for $A in $B:\n    c()', 'each($B)'), /No matches/],
    ['if a: log(1)\n', swap('log($A)', 'pre()\nlog($A)'), /regroup/],
    ['if a:\n    log(1)\n', swap('log($A)', '# why\npre()\nout($A)'), 'if a:\n    # why\n    pre()\n    out(1)\n'],
    ['def f():\n    return a, b\n', swap('return $A', 'return Ok($A)'), 'def f():\n    return Ok((a, b))\n'],
    ['y = ok(a +\n  b)\n', swap('ok($A)', 'not $A'), 'y = not (a +\n  b)\n'],
    ['from m import a, b\n', swap('from m import a', 'import a'), /No matches/],
  ])
})
