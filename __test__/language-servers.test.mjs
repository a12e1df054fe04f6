import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  childrenOf,
  cli,
  eventually,
  isAlive,
  needs,
  isWindows,
  link,
  project,
  rows,
  scratch,
  snapshot,
  start,
  utf16,
  write,
} from './helpers.mjs'
import { renames } from './renaming.mjs'

const env = { MCP_FILES_LANGUAGE_SERVERS: 'auto' }
const lines = (...all) => `${all.join('\n')}\n`
const CONFIG = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "module": "preserve", "target": "es2022" } }',
}
const SHOP = {
  ...CONFIG,
  'io.ts': lines(
    'export class Door { close() { return 1 } }',
    'export class Shop { close() { return 2 } }',
    'export const doors = () => new Map([[1, new Door()]])',
  ),
  'all.ts': lines("export * from './io'"),
  'use.ts': lines(
    "import { doors } from './all'",
    'for (const [, each] of doors()) each.close()',
    "export const old: number = ''",
  ),
}
const BREAK = { file_path: 'io.ts', old_string: 'doors = ()', new_string: 'doors = (count: number)' }
const hasTypeScript = (pid) => childrenOf(pid).some(({ name }) => name.includes('tsc'))

test('TypeScript places inferred receivers, whatever the encoding, and leaves any unknown', (t) =>
  renames(
    t,
    { name: 'Door.close', new_name: 'shut' },
    {
      'C# é/io.ts': SHOP['io.ts'].replace('close', '«close»'),
      'C# é/use.ts':
        "\ufeffimport { doors, Shop } from './io'; /* 😀 */ doors().forEach(({ «close|shut: close» }) => close())\r\n" +
        'Array.from([new Shop()], (it) => it.close()); Array.from(doors(), ([, it]) => it.«close»())\r\nJSON.parse("").‹close›()\r\n',
    },
    { env },
  ))

test('a rename takes in the members that the compiler needs, and no others', async (t) => {
  const reply = await renames(
    t,
    { name: 'Sink.push', new_name: 'add' },
    {
      ...CONFIG,
      'a.ts': lines(
        'export interface Sink { «push»(): void }',
        'class Used { «push»() {} }',
        'class Apart { push() {} }',
        'export const sink: Sink = new Used()',
        'new Apart().push()',
      ),
    },
    { env },
  )
  assert.match(reply, /compiler also needs the members at a.ts:2 /)
})

test('an edit reports the errors that it causes, through a barrel, and no old ones', async (t) => {
  const { ok, cwd } = await start(t, { files: SHOP, env })
  assert.match(await ok('diagnostics'), /changed no source file/)
  assert.match(
    await ok('diagnostics', { paths: ['.'] }),
    /^use.ts:3: Type 'string'.*\n {4}export const old.*\n--- 1 error in the 3 files checked/,
  )
  // A busy machine may need a second try to answer within the edit's second.
  let preview
  await eventually(async () =>
    /New type error/.test((preview = await ok('search_replace', { ...BREAK, dry_run: true }))),
  )
  assert.deepEqual(preview.match(/New type error at \S+/g), ['New type error at use.ts:2:'])
  assert.doesNotMatch(await ok('diagnostics', { paths: ['use.ts'] }), /use.ts:2/)
  assert.match(await ok('search_replace', BREAK), /New type error at use.ts:2: Expected 1 arg|diagnostics has/)
  assert.match(await ok('diagnostics'), /^use.ts:2: /)
  await ok('undo_edit')
  write(cwd, { 'deep/new.ts': utf16("import { doors } from '../io'\r\ndoors().missing\r\n") })
  fs.rmSync(path.join(cwd, 'all.ts'))
  assert.deepEqual((await ok('diagnostics', { paths: ['.'] })).match(/^\S+:\d+/gm), [
    'deep/new.ts:2',
    'use.ts:1',
    'use.ts:3',
  ])
})

test('a server starts at the first edit, and not for a read, a command line or when switched off', async (t) => {
  const { ok, pid } = await start(t, { files: SHOP, env })
  await ok('read_symbol', { symbols: 'Door' })
  assert.ok(!hasTypeScript(pid))
  assert.doesNotMatch(await ok('search_replace', BREAK), /type/)
  await eventually(() => hasTypeScript(pid))
  const off = await start(t, { files: SHOP, env, args: ['--language-servers', 'off'] })
  assert.match(
    await off.ok('diagnostics', { paths: ['use.ts'] }),
    /Not checked: use.ts, because language servers are switched off/,
  )
  assert.match(cli(scratch(SHOP), ['diagnostics'], { env }).stdout, /^use.ts:3: /)
  assert.match(cli(scratch(), ['diagnostics'], { env: { MCP_FILES_LANGUAGE_SERVERS: 'no' } }).stderr, /auto or off/)
})

test('a config that TypeScript rejects is named', async (t) => {
  const { ok } = await start(t, {
    files: { ...SHOP, 'tsconfig.json': '{ "compilerOptions": { "baseUrl": "." } }' },
    env: { ...env, PATH: scratch() },
  })
  assert.match(
    await ok('diagnostics', { paths: ['io.ts'] }),
    /TypeScript rejects tsconfig.json.*baseUrl.*typescript-language-server/,
  )
})

test('Python: ty places a receiver, checks an edit and writes nothing', needs('ty'), async (t) => {
  const files = {
    'a.py': lines(
      'class Door:',
      '    def «close»(self): pass',
      'class Shop:',
      '    def close(self): pass',
      'def make(door: Door): pass',
    ),
    'b.py': lines(
      'from a import Door, Shop, make',
      'def f(doors: list[Door], thing):',
      '    next(iter(doors)).«close»(); max([Shop()], key=id).close()',
      '    thing.‹close›()',
      '    make(Door())',
    ),
  }
  await renames(t, { name: 'Door.close', new_name: 'shut' }, files, { env })
  const { ok, cwd } = await start(t, { files: { 'a.py': 'def f(a): pass\n', 'b.py': 'from a import f\nf(1)\n' }, env })
  assert.match(await ok('diagnostics', { paths: ['.'] }), /^--- 0 errors in the 2 files/)
  await ok('search_replace', { file_path: 'a.py', old_string: '(a)', new_string: '(a, b)' })
  assert.match(await ok('diagnostics'), /^b.py:2: .*`b`/)
  assert.deepEqual(Object.keys(snapshot(cwd)), ['a.py', 'b.py'])
})

test('Go: gopls places a receiver and finds an error in another package', needs('gopls', 'go'), async (t) => {
  const files = {
    'go.mod': 'module demo\n\ngo 1.19\n',
    'a/a.go': lines(
      'package a',
      'type Door struct{}',
      'func (Door) «Len»() int { return 1 }',
      'func First[T any](all []T) T { return all[0] }',
    ),
    'b/b.go': lines('package b', 'import "demo/a"', 'var N = a.First([]a.Door{}).«Len»()'),
  }
  await renames(t, { name: 'Door.Len', new_name: 'Count' }, files, { env })
  const { ok } = await start(t, {
    files: Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace(/[«»]/g, '')])),
    env,
  })
  await ok('search_replace', { file_path: 'a/a.go', old_string: 'Len()', new_string: 'Len(n int)' })
  assert.match(await ok('diagnostics'), /^b\/b.go:3: not enough arguments/)
})

test("the workspace's own programs are never run, and a missing server is mentioned once", async (t) => {
  const cwd = scratch({
    'bin/ty': '#!/bin/sh\n: > ran\n',
    'bin/ty.cmd': '@echo > ran\r\n',
    // Windows looks in the working folder first.
    'ty.cmd': '@echo > ran\r\n',
    'a.py': 'class A:\n    def close(self): pass\nthing.close()\n',
    'a.rb': 'x\n',
  })
  fs.chmodSync(path.join(cwd, 'bin/ty'), 0o755)
  const linked = scratch()
  const name = isWindows ? 'ty.cmd' : 'ty'
  link(path.join(cwd, 'bin', name), path.join(linked, name))
  const PATH = [path.join(cwd, 'bin'), 'bin', linked].join(path.delimiter)
  const { ok } = await start(t, { cwd, env: { ...env, SHELL: '/bin/false', PATH } })
  assert.match(await ok('find_references', { symbol: 'A.close' }), /\[unknown\][^]*pip install ty/)
  assert.doesNotMatch(await ok('find_references', { symbol: 'A.close' }), /pip install/)
  assert.match(
    await ok('diagnostics', { paths: ['.'] }),
    /No file was checked[^]*Not checked: a.py, because .*pip install ty[^]*Not checked: a.rb/,
  )
  assert.ok(!fs.existsSync(path.join(cwd, 'ran')))
})

/** A server for `.py` that has one fault. */
async function withStandIn(t, fault, more = {}) {
  const log = path.join(scratch(), 'pids')
  const command = [process.execPath, path.join(project, '__test__/stand-in-server.mjs'), fault, log]
  const config = {
    languageServers: { odd: { command, endings: ['.py'], settings: { a: { b: 7 } } }, ty: false, pyright: false },
    ...more,
  }
  const XDG_CONFIG_HOME = scratch({ 'mcp-files-rs/config.json': JSON.stringify(config) })
  const server = await start(t, {
    files: { 'a.py': 'class A:\n    def close(self): pass\nthing.close()\n' },
    env: { ...env, XDG_CONFIG_HOME },
  })
  return {
    ...server,
    check: (options) => server.ok('diagnostics', { paths: ['a.py'] }, options),
    pids: () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n').filter(Boolean) : []),
  }
}

test('a crash is no clean answer, and the server is started again', async (t) => {
  const { ok, check, pids } = await withStandIn(t, 'crash')
  assert.match(
    await ok('find_references', { symbol: 'A.close' }),
    /a.py:3 call \[unknown\][^]*odd ended: fatal error: on purpose/,
  )
  assert.deepEqual(rows(await check()), ['a.py:1: Error 0', '    class A:'])
  assert.equal(pids().length, 2)
})

test('a silent server holds up no other call, and does not outlive us', async (t) => {
  const { ok, check, pids, pid } = await withStandIn(t, 'silence')
  const waiting = check().catch(() => {})
  await eventually(() => pids().length === 1)
  await ok('search_replace', { file_path: 'a.py', old_string: 'thing', new_string: 'other' })
  process.kill(pid, 'SIGKILL')
  await waiting
  await eventually(() => !isAlive(pids()[0]))
})

test('a flood is cut, and requests of its own are answered', async (t) => {
  assert.match(await (await withStandIn(t, 'flood')).check(), /5000 errors in the 1 file checked.\n--- Cut/)
  assert.match(await (await withStandIn(t, 'request')).check(), /^a.py:1: \[\[7\],{"applied":false},-32601\]/)
})

for (const languageServerLimits of [{ idleSeconds: 0.2 }, { idleSeconds: 4, memoryMb: 1 }])
  test(`a server is stopped past ${JSON.stringify(languageServerLimits)}`, async (t) => {
    const { check, pids } = await withStandIn(t, 'none', { languageServerLimits })
    await check()
    await eventually(() => !isAlive(pids()[0]))
    assert.match(await check(), /Error 0/)
  })

test('a bad row in the config is named, and doctor lists each language', async (t) => {
  const XDG_CONFIG_HOME = scratch({
    'mcp-files-rs/config.json': '{ "languageServers": { "odd": { "command": "x" } } }',
  })
  const { refused } = await start(t, { files: SHOP, env: { ...env, XDG_CONFIG_HOME } })
  assert.match(await refused('diagnostics', { paths: ['.'] }), /languageServers.odd in .*config.json is not valid/)
  const { stdout } = cli(scratch(), ['doctor'], { env: { ...env, SHELL: '/bin/false', PATH: scratch() } })
  assert.match(stdout, /JavaScript: TypeScript, at .*\n.*Python: none starts. Install one with: pip install ty/)
})

test('a server leaves the folder that it runs in before that is moved', async (t) => {
  const [log, XDG_CONFIG_HOME] = [path.join(scratch(), 'pids'), scratch()]
  const command = [process.execPath, path.join(project, '__test__/stand-in-server.mjs'), 'none', log]
  const languageServers = { odd: { command, endings: ['.py'], rootMarkers: ['top'] } }
  write(XDG_CONFIG_HOME, { 'mcp-files-rs/config.json': JSON.stringify({ languageServers }) })
  const { ok, read } = await start(t, {
    files: { 'api/top': '', 'api/a.py': 'a = 1\n' },
    env: { ...env, XDG_CONFIG_HOME },
  })
  await ok('diagnostics', { paths: ['api/a.py'] })
  await ok('move_file', { source: 'api', destination: 'web' })
  assert.equal(read('web/a.py'), 'a = 1\n')
  await eventually(() => !isAlive(fs.readFileSync(log, 'utf8').trim()))
})

test('TypeScript: an optional member is renamed along only if the renamed one reaches it', (t) =>
  renames(
    t,
    { name: 'Printer.flush', new_name: 'drain' },
    {
      'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
      'a.ts': [
        'export class Printer { write() {} «flush»() {} }',
        'interface Sink { write(): void; «flush»?(): void }',
        'interface Unused { write(): void; flush?(): void }',
        'const send = (sink: Sink, other?: Unused) => [sink.«flush»?.(), other?.flush?.()]',
        'send(new Printer())',
      ].join('\n'),
    },
    { env },
  ))
