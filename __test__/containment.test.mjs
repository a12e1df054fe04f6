// No file's content ends or hangs the server, and many calls at once take turns.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { mutations } from '../bench/mutations.mjs'
import {
  childrenOf,
  eventually,
  fixtures,
  headers,
  isAlive,
  isWindows,
  isWine,
  onLinux,
  project,
  scratch,
  seeded,
  sleep,
  start,
  write,
} from './helpers.mjs'

const HOSTILE = {
  'a.rb': `def render\n  html = +""\n  html <<"${'x'.repeat(300)}"\nend\n`,
  'A.kt': 'class A {\n    val render = 1\n    @Test',
  'deep.py':
    Array.from({ length: 600 }, (_, depth) => `${' '.repeat(depth)}def render():\n`).join('') +
    ' '.repeat(600) +
    '"a"\n',
  'mixed.yaml': Array.from({ length: 400 }, (_, depth) => `${' '.repeat(depth)}render:\r`).join('') + '\n',
  'text.jsx': `const render = <a>// {${'('.repeat(200_000)}1}</a>\n`,
}

test('a file that crashes or hangs its parser costs one remark, and can still be edited', async (t) => {
  const { ok, call, refused, read } = await start(t, { files: { ...HOSTILE, 'good.py': 'def render(): pass\n' } })
  const failed = /^--- Skipped \d \(the parser crashed or hung[^)]*\): A\.kt, a\.rb/m
  const reply = await ok('read_symbol', { symbols: ['render'], limit: 50 })
  assert.ok(headers(reply).includes('1:1:good.py'))
  assert.match(reply, failed)
  assert.match(await ok('find_references', { symbol: 'render' }), failed)
  assert.match(await refused('structure', { path: 'a.rb' }), /^a.rb could not be parsed: the parser crashed/)
  assert.match(await ok('search_code', { pattern: 'render', mode: 'ast', glob: '*.rb' }), /crashed or hung.*a\.rb/)
  for (const name of Object.keys(HOSTILE)) await call('skeleton', { path: name })
  const edited = await ok('search_replace', { file_path: 'a.rb', old_string: 'render', new_string: 'show' })
  assert.match(edited, /The syntax of a.rb was not checked/)
  assert.match(read('a.rb'), /^def show/)
})

test('helpers are replaced if they are killed, and end with a server that is', async (t) => {
  const server = await start(t, { files: { ...HOSTILE, 'a.py': 'a = 1', 'b.py': 'b = 1' } })
  const helpers = () => childrenOf(server.pid).flatMap(({ pid, name }) => (name.includes('mcp-files-pars') ? pid : []))
  await server.ok('structure', { path: 'a.py' })
  const [first] = helpers()
  process.kill(first, 'SIGKILL')
  assert.equal(await server.ok('structure', { path: 'b.py' }), 'b 1-1')
  const [helper] = helpers().filter((pid) => pid !== first)
  server.call('structure', { path: 'A.kt' }).catch(() => {})
  const isBusy = new RegExp(`^PID ${helper}, \\d\\d+% CPU`, 'm')
  // Wine tells no other process's CPU time.
  if (isWine) await sleep(500)
  else await eventually(async () => isBusy.test(await server.ok('list_processes', { filter: `${helper}` })))
  process.kill(server.pid, 'SIGKILL')
  await eventually(() => !isAlive(helper))
})

test('Node stands in for a helper program that is missing', async (t) => {
  const copy = scratch()
  const filter = (file) => !path.basename(file).startsWith('mcp-files-parser')
  for (const part of ['cli.js', 'dist'])
    fs.cpSync(path.join(project, part), path.join(copy, part), { recursive: true, filter })
  const command = [process.execPath, path.join(copy, 'cli.js')]
  const { ok, refused } = await start(t, { files: { ...HOSTILE, 'a.py': 'a = 1' }, command })
  assert.match(await refused('structure', { path: 'a.rb' }), /crashed/)
  assert.equal(await ok('structure', { path: 'a.py' }), 'a 1-1')
})

test('every language survives truncated and mutated sources', async (t) => {
  const { call, cwd } = await start(t)
  const random = seeded(12)
  for (const name of fs.readdirSync(fixtures)) {
    for (const text of mutations(fs.readFileSync(path.join(fixtures, name), 'utf8'), random, 12)) {
      write(cwd, { [name]: text })
      const reply = await call('skeleton', { path: name })
      assert.ok(!reply.isError || /could not be parsed|binary file/.test(reply.text), `${name}: ${reply.text}`)
    }
  }
})

test('YAML keeps its keys and their ranges past line 32,768', async (t) => {
  const repeated = (row) => Array.from({ length: 24_000 }, (_, index) => row(index)).join('')
  const files = {
    'map.yaml': `top:\n  paths:\n${repeated((n) => `    r${n}:\n      get:\n        id: ${n}\n`)}  last: 1\nend: 2\n`,
    'list.yaml': `top:\n  paths:\n${repeated((n) => `  - r${n}: |\n      text: no key\n    id: ${n}\n`)}  last: 1\nend: 2\n`,
  }
  const { ok } = await start(t, { files })
  for (const name of Object.keys(files)) {
    const rangeOf = async (key) => headers(await ok('symbol_body', { path: name, name: key }))
    const ranges = { 'top.paths': '2:72002', 'top.last': '72003:72003', end: '72004:72004' }
    for (const index of [9999, 10_000, 10_922, 21_845, 23_999])
      ranges[`top.paths.r${index}`] = `${index * 3 + 3}:${index * 3 + (name === 'map.yaml' ? 5 : 4)}`
    for (const [key, range] of Object.entries(ranges)) assert.deepEqual(await rangeOf(key), [`${range}:${name}`], key)
    assert.doesNotMatch(await ok('structure', { path: name }), /syntax errors/)
  }
})

test('a large data file is parsed for a name only if nothing else has it', async (t) => {
  const data = JSON.stringify({ rows: Array.from({ length: 40_000 }, (_, id) => ({ id })), total: 1, only: 2 }, null, 1)
  const { ok } = await start(t, { files: { 'data.json': data, 'a.py': 'total = 1\n' } })
  const both = await ok('read_symbol', { symbols: ['total'] })
  assert.deepEqual(headers(both), ['1:1:a.py'])
  assert.match(both, /Not parsed: large data.*data\.json$/)
  assert.match(await ok('read_symbol', { symbols: ['only'] }), /data\.json ===\n "only": 2/)
})

test('many searches at once wait without threads, all finish whole, and a waiting one can be cancelled', async (t) => {
  // Wine opens files so slowly that the calls would run out of time.
  const length = isWine ? 150 : 1500
  const files = Object.fromEntries(Array.from({ length }, (_, index) => [`d${index % 30}/${index}.txt`, 'hit\n']))
  const server = await start(t, { files })
  const search = (signal) => server.ok('search_code', { pattern: 'hit', output: 'count' }, { signal })
  const [searches, controller] = [Array.from({ length: 100 }, () => search()), new AbortController()]
  const cancelled = assert.rejects(search(controller.signal))
  await server.ok('read_file', { path: 'd0/0.txt' })
  if (!onLinux.skip) assert.ok(fs.readdirSync(`/proc/${server.pid}/task`).length < 70)
  controller.abort()
  await cancelled
  for (const reply of await Promise.all(searches)) assert.match(reply, new RegExp(`${length} matching lines`))
})

test('a helper that was stopped while idle is replaced, and the file is not blamed', { skip: isWindows }, async (t) => {
  const { ok, pid } = await start(t, { files: { 'a.py': 'a = 1', 'b.py': 'b = 1' } })
  await ok('structure', { path: 'a.py' })
  for (const child of childrenOf(pid)) process.kill(child.pid, 'SIGSTOP')
  assert.equal(await ok('structure', { path: 'b.py' }), 'b 1-1')
})
