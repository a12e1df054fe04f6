import assert from 'node:assert/strict'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { test } from 'node:test'
import {
  cli,
  eventually,
  inEachShell,
  isWindows,
  isWine,
  needs,
  onUnix,
  outputOf,
  pidOf,
  PYTHON,
  scratch,
  startShell,
  WAITS,
  waits,
} from './helpers.mjs'

const SHOW = `const { writeSync } = require('fs')
writeSync(1, [process.cwd(), process.env.V, process.env.MCP_FILES_TOKEN, ...process.argv.slice(2)].join('|') + '\\n')
writeSync(2, 'b\\n')
process.stdin.resume().on('end', () => (writeSync(1, 'é中'), process.exit(3)))`

inEachShell('the exit code, both streams in order, cwd and env', async (t, shell) => {
  const server = await startShell(t, { shell, files: { 'sub é/show.js': SHOW }, env: { MCP_FILES_TOKEN: 'secret' } })
  const value = `a'b "$(c)", =d`
  for (const env of [{ V: value }, [`V=${value}`], JSON.stringify({ V: value })]) {
    const reply = await server.run('node show.js "a > b & c"', { cwd: 'sub é', env })
    assert.equal(reply.replace(/^PID \d+ /, ''), `exited 3\n${server.path('sub é')}|${value}||a > b & c\nb\né中`)
  }
  assert.match(await server.run('no-such-program'), /exited [1-9]/)
})

inEachShell('a terminal reads the command once', async (t, shell) => {
  const files = {
    'cmd.bat': '@echo hijacked > notes.txt',
    'notes.txt': 'kept',
    'a.js': "require('fs').writeFileSync('got', process.argv.slice(2).join('|'))",
  }
  const { run, read } = await startShell(t, { shell, files })
  await run('node a.js "a > notes.txt b" "c & d"', { tty: true, wait_for: 'never' })
  assert.deepEqual([read('notes.txt'), read('got')], ['kept', 'a > notes.txt b|c & d'])
})

test('a violent end is named, and a shell can be chosen', async (t) => {
  const { run } = await startShell(t)
  // Windows has no signals. A crash is a status, which shells show as a negative number.
  const [crash, status] = isWindows
    ? ['node -e "process.exit(0xc0000005)"', '-1073741819']
    : ['kill -9 $$', '137 (SIGKILL)']
  assert.equal((await run(crash)).replace(/^PID \d+ /, ''), `exited ${status}`)
  const [shell, command, name] = isWindows ? ['cmd', 'echo %ComSpec%', /\\cmd.exe$/] : ['sh', 'echo $0', /\/sh$/]
  assert.match(outputOf(await run(command, { shell })), name)
})

test('wrong calls get a clear error', async (t) => {
  const { run, refused } = await startShell(t)
  const [finished, piped] = [pidOf(await run('exit 0', { tty: true })), pidOf(await run('sleep 30', { timeout_ms: 0 }))]
  const cases = [
    ['execute_command', { command: 'true', cwd: 'gone' }, /^Folder not found: gone/],
    ['execute_command', { command: 'true', cwd: 'gone', tty: true }, /^Folder not found/],
    ['execute_command', { command: 'true', shell: 'no-such-shell' }, /^Shell not found/],
    ['execute_command', { command: 'true', wait_for: '(' }, /not a valid regex/],
    ['execute_command', { command: 'true', env: 'X' }, /NAME=value/],
    ['execute_command', { command: `: ${'x'.repeat(3 << 20)}`, shell: isWindows ? 'cmd' : 'sh' }, /too long|at most/],
    ['read_output', { pid: 2 ** 40 }, /not a command that this server started/],
    ['read_output', { pid: finished, grep: '[' }, /^Invalid regex/],
    ['force_terminate', { pid: process.pid }, /not a command that this server started/],
    ['send_input', { pid: finished, input: 'x' }, /has exited with 0/],
    ['send_input', { pid: piped, input: 'x' }, /tty=true/],
    ['send_input', { pid: piped, keys: 'hyper-x' }, /Unknown key/],
  ]
  for (const [tool, input, expected] of cases) assert.match(await refused(tool, input), expected)
})

const RUNNERS = {
  pytest: [
    {
      'test_many.py':
        'import pytest\n@pytest.mark.parametrize("n", range(3000))\ndef test_error_handling(n):\n    assert n != 1500, "the needle"\n',
    },
    `${PYTHON} -m pytest -v -p no:cacheprovider`,
  ],
  'node --test': [
    {
      'many.test.js':
        "for (let n = 0; n < 3000; n++) require('node:test')(`error handling ${n}`, () => { if (n === 1500) throw new Error('the needle') })",
    },
    'node --test many.test.js',
  ],
  'cargo test': [
    {
      'Cargo.toml':
        '[package]\nname = "many"\nversion = "0.0.0"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n',
      'lib.rs': Array.from(
        { length: 3000 },
        (_, n) => `#[test] fn error_handling_${n}() { ${n === 1500 ? 'panic!("the needle")' : ''} }`,
      ).join('\n'),
    },
    'cargo test --offline',
  ],
}

for (const [runner, [files, command]] of Object.entries(RUNNERS)) {
  test(`one failure among 3,000 tests of ${runner} shows in one reply`, needs(command.split(' ')[0]), async (t) => {
    if (isWine && runner === 'pytest') return t.skip('Under Wine they take longer than a call waits')
    // The toolchains live under the real home folder.
    const inRealHome = (variable, name) => [variable, process.env[variable] ?? path.join(os.homedir(), name)]
    const env = Object.fromEntries([
      inRealHome('RUSTUP_HOME', '.rustup'),
      inRealHome('PYENV_ROOT', '.pyenv'),
      inRealHome('PYTHONUSERBASE', '.local'),
    ])
    const { run, ok } = await startShell(t, { files, env })
    const reply = await run(command)
    if (/No module named pytest|python3: command not found/.test(reply) && !process.env.SKIP_NO_TEST)
      return t.skip('needs pytest')
    assert.match(reply, /^PID \d+ exited (1|101)\n[^]*1500[^]*the needle/)
    assert.ok(reply.length <= 8000, reply)
    assert.match(await ok('read_output', { pid: pidOf(reply), grep: 'handling.2222' }), /\n\d+: .*2222/)
  })
}

inEachShell('the whole log can be paged through', async (t, shell) => {
  const files = { 'a.js': "for (let n = 1; n <= 5000; n++) console.log(`${n}`); console.log('x'.repeat(20_000))" }
  const { run, ok } = await startShell(t, { shell, files })
  const pid = pidOf(await run('node a.js'))
  let log = ''
  for (let from_line = 1; from_line;) {
    const reply = await ok('read_output', { pid, from_line })
    assert.ok(reply.length <= 8000)
    from_line = /from_line=(\d+)$/.exec(reply)?.[1]
    log += outputOf(reply)
      .replace(/\n--- .*$/, '')
      .replaceAll('\n', '')
  }
  assert.equal(log, Array.from({ length: 5000 }, (_, index) => index + 1).join('') + 'x'.repeat(20_000))
})

const FLOOD = `const filler = (megabytes) => ('.'.repeat(99) + '\\n').repeat(megabytes * 10_000)
for (const word of process.argv.slice(2)) process.stdout.write(Number(word) ? filler(word) : word + '\\n')`

test('a flood keeps its start, its end and its failures, and finished commands make room', async (t) => {
  const { run, ok, refused } = await startShell(t, { files: { 'flood.js': FLOOD }, shell: isWindows ? 'cmd' : 'bash' })
  const reply = await run('node flood.js first 5 "FAILED in the middle" 30 last')
  assert.match(reply, /\nfirst\n[^]*\nFAILED in the middle\n[^]*\nlast\n--- Cut from 350003 lines/)
  assert.match(await ok('read_output', { pid: pidOf(reply), grep: 'last' }), /350003: last\n--- \d+ lines were dropped/)
  let latest
  for (let round = 0; round < 8; round++) latest = await run('node flood.js 18')
  assert.match(await refused('read_output', { pid: pidOf(reply) }), /still keeps/)
  await ok('read_output', { pid: pidOf(latest), from_line: 1 })
})

const BUILD = `const until = async (name) => { while (!require('fs').existsSync(name)) await new Promise((go) => setTimeout(go, 50)) }
const steps = { a: 'two 1%', b: '\\rtwo 99%\\n', c: 'three\\n' }
console.log('one')
;(async () => { for (const [name, text] of Object.entries(steps)) await until(name), process.stdout.write(text) })()`

inEachShell(
  'a long build outlasts its call, later reads give only what is new, and output streams as progress',
  async (t, shell) => {
    const { ok, path } = await startShell(t, { files: { 'build.js': BUILD } })
    const first = await ok('execute_command', { command: 'node build.js', shell, wait_for: 'one', timeout_ms: 45_000 })
    const read = (more, options) => ok('read_output', { pid: pidOf(first), ...more }, options)
    assert.match(await read({ timeout_ms: 50 }), /^PID \d+ running \(timed out[^\n]*$/)
    fs.writeFileSync(path('a'), '')
    assert.equal(outputOf(await read({ wait_for: '1%' })), 'two 1%')
    fs.writeFileSync(path('b'), '')
    const onprogress = ({ message }) => message === 'two 99%' && fs.writeFileSync(path('c'), '')
    assert.match(
      await read({ timeout_ms: 30_000 }, { onprogress }),
      /exited 0\ntwo 99%\nthree(\n--- While it ran[^\n]*)?$/,
    )
    assert.match(await read(), /^PID \d+ exited 0 \(nothing new\)$/)
  },
)

test('a time-out of 90 s returns before a client gives up at 60', async (t) => {
  const { ok } = await startShell(t)
  assert.match(
    await ok('execute_command', { command: 'sleep 100', timeout_ms: 90_000 }, { timeout: 60_000 }),
    /^PID \d+ running/,
  )
})

test('pagers and editors never block', needs('git'), async (t) => {
  const { run } = await startShell(t, { files: { a: '' }, env: { PAGER: 'sleep 99', EDITOR: 'sleep 99' } })
  await run(
    "git init -q && git config user.name a && git config user.email a@example.com && git config core.pager 'sleep 99' && git config core.editor 'sleep 99' && git commit -q --allow-empty -m first && git add a",
  )
  for (const tty of [false, true]) {
    assert.match(await run('git log', { tty, wait_for: 'never' }), /exited 0[^]*first/)
    assert.match(await run('git commit', { tty, wait_for: 'never' }), /exited 1[^]*empty commit message/)
  }
})

test("the login shell's PATH is added, whatever its profile prints, waits for or fails at", onUnix, async (t) => {
  const profiles = {
    'echo noise; read x; PATH=$HOME:$PATH; false': /^found$/,
    'sleep 4; PATH=$HOME:$PATH': /^found$/,
    'exit 1': /not found$/,
  }
  for (const [profile, expected] of Object.entries(profiles)) {
    const HOME = scratch({ '.bash_profile': profile })
    fs.writeFileSync(path.join(HOME, 'own-tool'), '#!/bin/sh\necho found\n', { mode: 0o755 })
    const { run } = await startShell(t, { env: { HOME, PATH: '/usr/bin:/bin' } })
    assert.equal(outputOf(await run('echo hi')), 'hi')
    await eventually(async () => expected.test(outputOf(await run('own-tool'))), profile)
  }
})

test('at most 64 commands run, and none is evicted', async (t) => {
  const { call, ok } = await startShell(t, { files: waits })
  const replies = await Promise.all(
    Array.from({ length: 66 }, () =>
      call('execute_command', { command: WAITS, shell: isWindows ? 'cmd' : 'sh', timeout_ms: 0 }),
    ),
  )
  assert.equal(replies.filter(({ text }) => /64 commands are running/.test(text)).length, 2)
  assert.equal((await ok('list_sessions')).match(/^PID \d+ running, [\d.]+ s: node waits.js$/gm).length, 64)
})

test('at the command line it streams everything and passes the status on', () => {
  const cwd = scratch({ 'a.js': "console.log('a\\n'.repeat(99_999)); process.exitCode = 7" })
  const { stdout, status } = cli(cwd, ['execute_command', 'node a.js'])
  assert.deepEqual([stdout.split('\n').length, status], [100_001, 7])
  assert.equal(cli(scratch(), ['execute_command', 'sleep 30', '100']).status, 124)
  assert.equal(
    JSON.parse(cli(scratch(), ['execute_command', 'node -p process.env.A', '--env', 'A=b,c', '--json']).stdout).output,
    'b,c',
  )
})

inEachShell(
  "Python's output keeps every letter",
  async (t, shell) => {
    const { run } = await startShell(t, { shell, files: { 'a.py': "print('é✓')" } })
    assert.equal(outputOf(await run(`${PYTHON} a.py`)), 'é✓')
  },
  needs(PYTHON),
)
