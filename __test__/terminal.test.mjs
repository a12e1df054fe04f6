import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import {
  faults,
  isWindows,
  isWine,
  needs,
  needsOnLinux,
  onWindows,
  outputOf,
  pidOf,
  PYTHON,
  startShell,
} from './helpers.mjs'

async function open(t, command, wait_for, files) {
  const { ok } = await startShell(t, { files })
  const first = await ok('execute_command', { command, tty: true, wait_for, timeout_ms: 45_000 })
  const pid = pidOf(first)
  return {
    first,
    type: (input, more) => ok('send_input', { pid, input, ...more }),
    read: (more) => ok('read_output', { pid, ...more }),
  }
}

test('a prompt with no newline is returned, and a password is not echoed', needs(PYTHON), async (t) => {
  const files = { 'ask.py': "from getpass import getpass\nprint(input('Name? '), len(getpass()))" }
  const { first, type } = await open(t, `${PYTHON} ask.py`, 'Name', files)
  assert.match(first, /^PID \d+ running.*\nName\? $/)
  assert.equal(outputOf(await type('Ada', { wait_for: 'Password: ' })), 'Name? Ada\nPassword: ')
  assert.match(await type('hunter2', { wait_for: 'never' }), /exited 0\n(Password:\n)?Ada 7$/)
})

test('a space that the cursor only moves over still ends a prompt', async (t) => {
  const files = { 'ask.js': String.raw`process.stdout.write('中>\x1b[C'); process.stdin.resume()` }
  assert.match((await open(t, 'node ask.js', '> $', files)).first, /wait_for matched.*\n中 ?> $/)
})

test('a Python REPL takes a pasted function with blank lines, and Ctrl-C', needs(PYTHON), async (t) => {
  const { type } = await open(t, `${PYTHON} -q`, '>>> ')
  await type(
    'def f(n):\n    a = """x\n\ny"""\n\n    if n:\n        return 0\n    return len(a)\ndef g():\n    return f(0) * 10\n',
    { wait_for: '>>> \\z' },
  )
  assert.match(await type('g()', { wait_for: '^\\d+\\n>>> ' }), /\n40\n>>> $/)
  assert.match(await type("import time; time.sleep(0.3); print('done')", { wait_for: 'done' }), /\ndone/)
  // Under Wine, Ctrl-C ends even a program that handles it.
  if (!isWine) {
    await type("print('asleep'); time.sleep(60)", { wait_for: 'asleep' })
    assert.match(await type(null, { keys: ['ctrl-c'], wait_for: 'Interrupt[^>]*>>> ' }), /KeyboardInterrupt/)
  }
  await type('6 * 7', { wait_for: '42\\n>>> ' })
  assert.match(await type(null, { keys: isWindows ? ['ctrl-z', 'enter'] : ['ctrl-d'], wait_for: 'never' }), /exited 0/)
})

test('a Node REPL answers, settles, and has history', async (t) => {
  const { type } = await open(t, 'node', '^> ')
  assert.equal(outputOf(await type('[6 * 7, "中"]')), `> [6 * 7, "中"]\n[ 42, '中' ]\n> `)
  assert.match(await type(null, { keys: ['up', 'enter'], wait_for: '42.*\\n> ' }), /\[ 42, '中' \]\n> $/)
})

test('a full-screen program gives its current screen', needsOnLinux('less', 'top'), async (t) => {
  const files = { 'long.txt': Array.from({ length: 500 }, (_, index) => `row ${index + 1}\n`).join('') }
  const less = await open(t, 'echo before; less long.txt', 'long.txt', files)
  assert.match(less.first, /\nbefore\nrow 1\n[^]*row 39\nlong.txt$/)
  assert.match(await less.type(null, { keys: ['G'], wait_for: 'END' }), /^PID.*\nrow 462\n[^]*row 500\n\(END\)$/)
  assert.match(await less.read(), /row 500/)
  assert.match(await less.type(null, { keys: ['q'], wait_for: 'never' }), /exited 0/)

  const top = await open(t, 'top -d 0.1', 'COMMAND')
  const screen = await top.read({ timeout_ms: 500 })
  assert.equal(screen.match(/load average/g).length, 1)
  assert.ok(!screen.includes('\x1b') && screen.length <= 8000)
})

const CLEARS = `console.log('x'.repeat(400))
for (let n = 1; n <= 100; n++) console.log(String(n))
process.stdin.setRawMode(true).once('data', (answer) => (console.log(String(answer).slice(1)), process.exit()))
process.stdout.write('\\x1b[H\\x1b[2Jafter\\r\\n\\x1b[6n')`

test('what scrolls or is cleared off the screen stays in the log, with wrapped lines whole', async (t) => {
  const { first, read } = await open(t, 'node clears.js', 'never', { 'clears.js': CLEARS })
  const numbers = Array.from({ length: 100 }, (_, index) => index + 1)
  assert.match(outputOf(first), new RegExp(`^[x\\n]+\\n${numbers.join('\\n')}\\nafter\\n`))
  // Wine's console breaks a long line itself, and takes no query.
  if (isWine) return
  assert.ok(outputOf(first).startsWith(`${'x'.repeat(400)}\n`) && first.endsWith('[2;1R'), first)
  assert.match(await read({ grep: '^50$' }), /\n51: 50$/)
})

test("a library in the workspace is not taken for Windows' terminal", onWindows, async (t) => {
  const { run, cwd } = await startShell(t, { files: { 'conpty.dll': fs.readFileSync(faults().FAULT_LIBRARY) } })
  assert.equal(outputOf(await run('echo a', { tty: true, shell: 'cmd', wait_for: 'never' })), 'a')
  assert.deepEqual(fs.readdirSync(cwd), ['conpty.dll'])
})

test('a typed line of any length arrives whole', needsOnLinux(PYTHON), async (t) => {
  const { run, ok } = await startShell(t)
  const script = "import sys; print('ready'); [print('got', len(line)) for line in sys.stdin]"
  const pid = pidOf(await run(`${PYTHON} -c "${script}"`, { tty: true, wait_for: 'ready' }))
  for (const input of ['x'.repeat(1000), 'é'.repeat(3000), 'y'.repeat(20_000)]) {
    const reply = await ok('send_input', { pid, input, wait_for: 'got \\d+\\s' })
    assert.match(reply, new RegExp(`got ${input.length + 1}\\b`))
  }
})

test("Codex's empty chars polls a command, and others are typed as they are", needsOnLinux('bash'), async (t) => {
  const { run, ok } = await startShell(t)
  const session_id = pidOf(
    await run('echo ready; read -n 2 it; sleep 0.6; echo "<$it>"', { tty: true, wait_for: 'ready' }),
  )
  const typed = await ok('send_input', { session_id, chars: 'ab', max_output_tokens: 500 })
  assert.match(typed + (await ok('send_input', { session_id, chars: '', yield_time_ms: 30_000 })), /<ab>/)
})
