import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fixtures, rows, snapshot, start } from './helpers.mjs'

const SWAP = { pattern: 'pad($A, $B)', replacement: 'pad($B, $A)', mode: 'ast' }

test("a code pattern changes a signature's callers in every language, and no comment or string", async (t) => {
  const inside =
    (before, after, comment = '//') =>
    (call) =>
      `${before}${call}${after} ${comment} pad(a, b)\n`
  const statement = {
    js: inside('', ';'),
    ts: inside('', ';'),
    tsx: inside('', ';'),
    py: inside('', '', '#'),
    rb: inside('', '', '#'),
    swift: inside('', ''),
    kt: inside('val x = ', ''),
    php: inside('<?php ', ';'),
    vue: (call) => `<script>${call}</script>pad(a, b)`,
  }
  const wrapped = {
    rs: inside('fn f() { ', '; }'),
    go: inside('package p\nfunc f() { ', ' }'),
    c: inside('void f() { ', '; }'),
    cpp: inside('void f() { ', '; }'),
    java: inside('class A { void f() { ', '; } }'),
    cs: inside('class A { void F() { ', '; } }'),
  }
  const filesWith = (call) =>
    Object.fromEntries(
      Object.entries({ ...statement, ...wrapped }).map(([ending, wrap]) => [`a.${ending}`, wrap(call)]),
    )
  const files = filesWith('pad(pad(1, "pad(a, b)"), g(2, 3))')
  const { ok, read } = await start(t, { files })
  assert.equal(rows(await ok('search_code', { pattern: SWAP.pattern, mode: 'ast' })).length, 15)
  assert.match(await ok('replace_in_files', SWAP), /30 matches in 15 files/)
  for (const [name, text] of Object.entries(filesWith('pad(g(2, 3), pad("pad(a, b)", 1))')))
    assert.equal(read(name), text)
})

test('lists, comments inside a match, broken files and bad patterns', async (t) => {
  const files = {
    'a.js': 'get(u)\r\nget(u, a,\r\n  b)\r\nget(/* why */ u)\r\n',
    'broken.js': 'get(x\nfunction (',
    'deep.js': `get(${'['.repeat(5000)}${']'.repeat(5000)})`,
  }
  const { ok, refused, read } = await start(t, { files })
  const reply = await ok('replace_in_files', {
    pattern: 'get($URL, $$$REST)',
    replacement: 'send(GET, $URL, $$$REST)',
    mode: 'ast',
  })
  assert.match(read('a.js'), /^send\(GET, u\)\r\nsend\(GET, u, a,\r\n {2}b\)\r\nsend\(GET, \/\* why \*\/ u\)\r\n$/)
  assert.match(reply, /parsed with errors.*broken.js\n.*not searched.*deep.js/)
  for (const pattern of ['get($A', 'get(); get()', '$$$'])
    assert.match(
      await refused('search_code', { pattern, mode: 'ast' }),
      /does not parse as .*fetch\(\$URL, \$\$\$REST\)/,
    )
  assert.match(
    await refused('replace_in_files', { ...SWAP, replacement: 'pad($C)' }),
    /\$C, which the pattern does not capture/,
  )
})

test('captures expand only in regex mode, and a wrong count changes nothing', async (t) => {
  const { ok, refused, read } = await start(t, { files: { 'a.txt': 'k=1\r\nk=22\r\n', 'b.md': 'k=3' } })
  assert.match(
    await refused('replace_in_files', { pattern: 'k=', replacement: '', expected_count: 2 }),
    /Found 3 matches, not 2.*a.txt \(2\)/,
  )
  assert.match(await refused('replace_in_files', { pattern: 'zzz', replacement: '' }), /^No matches/)
  assert.match(await refused('replace_in_files', { pattern: '(k)', replacement: '${x}', mode: 'regex' }), /group 'x'/)
  await ok('replace_in_files', {
    pattern: '^(?<key>k)=(\\d+)$',
    replacement: '$2px $key\n$$',
    mode: 'regex',
    glob: '*.txt',
    expected_count: 2,
  })
  await ok('replace_in_files', { pattern: 'k=3', replacement: '$1 $$' })
  assert.deepEqual([read('a.txt'), read('b.md')], ['1px k\r\n$\r\n22px k\r\n$\r\n', '$1 $$'])
})

test('a change to hundreds of files gets a summary, a preview and one undo', async (t) => {
  const { ok, cwd } = await start(t, {
    files: Object.fromEntries(
      Array.from({ length: 300 }, (_, index) => [`d${index % 7}/f${index}.ts`, `pad(${index}, x)\n`]),
    ),
  })
  const before = snapshot(cwd)
  assert.match(await ok('replace_in_files', { ...SWAP, dry_run: true }), /^Would change 300 files/)
  assert.deepEqual(snapshot(cwd), before)
  const reply = await ok('replace_in_files', SWAP)
  assert.ok(reply.startsWith('Changed 300 files') && reply.length < 4000, reply)
  await ok('undo_edit')
  assert.deepEqual(snapshot(cwd), before)
})

test('a map puts the most referenced first, and names the folders that it leaves closed', async (t) => {
  const leaf = (index) => [
    `app/part${index % 3}/leaf${index}.py`,
    `from core.models import Model\n# Unused, Unused\ndef leaf_${index}(): pass\n`,
  ]
  const files = {
    'README.md': '',
    'core/models.py': 'class Unused: pass\nclass Model:\n    def save(self): pass\n',
    ...Object.fromEntries(Array.from({ length: 90 }, (_, index) => leaf(index))),
  }
  const { ok } = await start(t, { files, args: ['--max-reply-chars', '1500'] })
  const reply = await ok('structure', { path: '.' })
  assert.ok(reply.length <= 1500)
  assert.match(reply, /source file\)\ncore\/models.py: Model, Unused\n[^]*--- \d+ files not shown.*app\/part2\/ \(30\)/)
  assert.equal(await ok('structure', { path: 'core' }), 'core/models.py: Unused, Model')
})

test('every name in a map works in read_symbol', async (t) => {
  const { ok } = await start(t, { cwd: fixtures })
  for (const row of rows(await ok('structure', { path: '.' }))) {
    const [file, names] = row.split(/: (.*)/)
    for (const name of names?.split(', ') ?? []) await ok('read_symbol', { symbols: [name], file_paths: file })
  }
})

test('$$$ matches nothing too, and method calls that do not fit are named', async (t) => {
  const files = {
    'a.py': 'c.f(1)\nc.f(1, 2, 3)\n',
    'b.py': 'c.g(1, load=2)\nc.g(1, load=2, silent=True)\nc.g(0).g(1, load=2)\n',
  }
  const { ok, read } = await start(t, { files })
  await ok('replace_in_files', { pattern: '$X.f($A, $$$REST)', replacement: '$X.h($A, $$$REST)', mode: 'ast' })
  assert.equal(read('a.py'), 'c.h(1)\nc.h(1, 2, 3)\n')
  const reply = await ok('search_code', { pattern: '$X.g($A, load=$L)', mode: 'ast' })
  assert.match(reply, /2 other calls of that name did not fit the pattern: b.py:2, b.py:3/)
})
