import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { test } from 'node:test'
import { isWindows, onUnix, rows, scratch, seeded, start, utf16 } from './helpers.mjs'

const paths = (reply) => rows(reply).map((row) => row.split(':')[0])

test('text, regex, case and globs', async (t) => {
  const { ok, refused } = await start(t, {
    files: { 'b.ts': 'a.b(1)\naxb(2)\n', 'a/c.test.ts': 'A.B(3)\n', 'bin.dat': 'a.b\0\0\x01' },
  })
  assert.equal(await ok('search_code', { pattern: 'a.b(' }), 'b.ts:1:a.b(1)\n--- 1 matching line in 1 file.')
  assert.deepEqual(paths(await ok('search_code', { pattern: '^a.b\\(\\d', mode: 'regex', ignore_case: true })), [
    'a/c.test.ts',
    'b.ts',
    'b.ts',
  ])
  assert.deepEqual(paths(await ok('search_code', { pattern: '(', glob: '!*.test.ts' })), ['b.ts', 'b.ts'])
  assert.deepEqual(paths(await ok('search_code', { pattern: '(', glob: 'a/**' })), ['a/c.test.ts'])
  assert.deepEqual(rows(await ok('search_code', { pattern: '(1)\naxb' })), ['b.ts:1:a.b(1)', 'b.ts-2-axb(2)'])
  assert.match(await ok('search_code', { pattern: 'x|y' }), /mode=regex/)
  assert.match(await ok('search_code', { pattern: 'a', path: 'bin.dat' }), /binary/)
  assert.match(await refused('search_code', { pattern: 'a(', mode: 'regex' }), /^Invalid regex[^]*unclosed group/)
  assert.match(await refused('search_code', { pattern: 'a', glob: '[' }), /^Invalid glob/)
})

test('matches, context and offsets agree with a plain scan', async (t) => {
  const { ok, path } = await start(t)
  const random = seeded(1)
  for (let round = 0; round < 150; round++) {
    const lines = Array.from({ length: 1 + random(25) }, () => random(['hit', 'a hit hit', 'miss', '', 'é', 'miss']))
    fs.writeFileSync(path('f'), lines.join(random(['\n', '\r\n'])) + (lines.at(-1) ? random(['', '\n']) : '\n'))
    const [context, offset, limit] = [random(4), random(3), 1 + random(5)]
    const shown = lines.flatMap((line, index) => (line.includes('hit') ? [index] : [])).slice(offset, offset + limit)
    const isNear = (index) => shown.some((hit) => Math.abs(hit - index) <= context)
    const expected = lines.flatMap((line, index) =>
      isNear(index) ? [['f', index + 1, line].join(shown.includes(index) ? ':' : '-')] : [],
    )
    assert.deepEqual(
      rows(await ok('search_code', { pattern: 'hit', context, offset, limit })).filter((row) => row !== '--'),
      expected,
    )
  }
})

test('a file too large to parse is still searched, and a long line shows its match', async (t) => {
  const big = `${'filler line\n'.repeat(1_500_000)}needle\n`
  const { ok } = await start(t, {
    files: { 'big.log': big, 'big16.log': utf16(big), 'long.js': `${'😀'.repeat(50_000)}needle${'x'.repeat(50_000)}` },
  })
  const [first, second, third] = rows(await ok('search_code', { pattern: 'needle' }))
  assert.deepEqual([first, second], ['big.log:1500001:needle', 'big16.log:1500001:needle'])
  assert.match(third, /^long.js:1:…(😀)+needlex+…$/u)
})

test('walks honour ignore files, and a named path overrides them', async (t) => {
  const hits = [
    '.github/a',
    'ignored/a',
    'node_modules/p/a',
    '.git/a',
    'sub/a.log',
    'sub/keep.log',
    'sub/private',
    `${'d/'.repeat(60)}a`,
  ]
  const files = {
    ...Object.fromEntries(hits.map((name) => [name, 'hit'])),
    '.gitignore': 'ignored/\n*.log\n!keep.log\n',
    'sub/.ignore': 'private\n',
  }
  const { ok } = await start(t, { files })
  assert.deepEqual(paths(await ok('search_code', { pattern: 'hit' })), ['.github/a', hits.at(-1), 'sub/keep.log'])
  for (const path of ['ignored', 'node_modules/p', 'sub/a.log'])
    assert.equal(paths(await ok('search_code', { pattern: 'hit', path })).length, 1)
})

test('a repository is not subject to the .gitignore of a folder above it', async (t) => {
  const home = scratch({ '.gitignore': '*\n', 'project/.git/HEAD': '', 'project/a.txt': 'hit' })
  const { ok } = await start(t, { cwd: `${home}/project` })
  assert.deepEqual(paths(await ok('search_code', { pattern: 'hit' })), ['a.txt'])
})

test('a device is refused, not read', async (t) => {
  const { refused } = await start(t)
  for (const path of isWindows ? ['con', 'nul', 'sub/NUL'] : ['/dev/zero', '/dev/null']) {
    assert.match(await refused('search_code', { pattern: 'f', path }), /not a regular file|device/)
    assert.match(await refused('read_file', { path }), /not a regular file|device/)
  }
})

test('a FIFO, a link loop and a broken link are skipped and counted', onUnix, async (t) => {
  const { ok, refused, path } = await start(t, { files: { 'a.js': 'function f() {}' } })
  execFileSync('mkfifo', [path('pipe.js')])
  fs.symlinkSync('.', path('loop'))
  fs.symlinkSync('self', path('self'))
  assert.match(
    await ok('read_symbol', { symbols: 'f' }),
    /Skipped 1 \(pipes.*pipe.js\n--- Skipped 2 \(links.*loop, self$/,
  )
  assert.match(await refused('search_code', { pattern: 'f', path: 'pipe.js' }), /not a regular file/)
  assert.match(await refused('structure', { path: 'self' }), /loop/)
})

test('a match that spans lines is found wherever a large file is cut', async (t) => {
  const { ok } = await start(t, { files: { log: 'BEGIN job\nstep\nEND job 12345678901234567\n'.repeat(420_000) } })
  for (const pattern of ['BEGIN job\\nstep\\nEND', 'BEGIN[\\s\\S]*?END'])
    assert.match(await ok('search_code', { pattern, mode: 'regex', output: 'count' }), /^log:420000\n/)
  assert.match(await ok('search_code', { pattern: 'step\nEND', offset: 419_999 }), /^log:1259999:step\n/)
})
