// Named sessions, and the shell and PATH that a command gets.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import {
  eventually,
  inEachShell,
  isWindows,
  isWine,
  needsOnLinux,
  onPath,
  onUnix,
  onWindows,
  outputOf,
  pidOf,
  scratch,
  startShell,
} from './helpers.mjs'

function withPrograms(files) {
  const folder = scratch(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  )
  for (const name of Object.keys(files)) fs.chmodSync(path.join(folder, name), 0o755)
  return folder
}

const POSIX = {
  enter: 'set -e; cd "a b"; export A="1=\n2"; unset GONE; exit 3',
  value: '1=\n2',
  set: (value) => `export A=${value}`,
  separator: ';',
  leaveNoState: 'cd ..; exec true',
}
const SESSION_COMMANDS = isWindows
  ? {
      pwsh: {
        enter: 'cd "a b"; $env:A = "1=`n2"; Remove-Item env:GONE; exit 3',
        value: '1=\n2',
        set: (value) => `$env:A = '${value}'`,
        separator: ';',
        leaveNoState: 'cd ..; [Environment]::Exit(0)',
      },
      cmd: {
        enter: 'cd "a b" & set "A=1=2" & set "GONE=" & node -e "process.exit(3)"',
        value: '1=2',
        set: (value) => `set "A=${value}"`,
        separator: '&',
        leaveNoState: 'cd .. & exit 0',
      },
    }
  : { bash: POSIX, sh: POSIX }

const SHOW_STATE = `const { A = '', GONE = '' } = process.env
require('fs').writeFileSync(process.argv[2], [require('path').basename(process.cwd()), A, GONE].join('|'))`

for (const [shell, { enter, value, set, separator, leaveNoState }] of Object.entries(SESSION_COMMANDS)) {
  test(`a session in ${shell} keeps its folder and variables, and no other command gets them`, async (t) => {
    const [TMPDIR, outside] = [scratch(), scratch({ 'show.js': SHOW_STATE })]
    const server = await startShell(t, { files: { 'a b/x': '' }, env: { GONE: 'here', TMPDIR, TMP: TMPDIR } })
    const run = (command, more) => server.run(command, { session: 'work', shell, ...more })
    const [script, shown] = ['show.js', 'shown'].map((name) => path.join(outside, name))
    async function state(more) {
      fs.rmSync(shown, { force: true })
      await run(`node "${script}" "${shown}"`, { wait_for: 'never', ...more })
      return fs.readFileSync(shown, 'utf8')
    }
    assert.match(await run(enter), /exited 3\n--- The session is now in .*a b$/)
    for (const tty of [false, true]) assert.equal(await state({ tty }), `a b|${value}|`)
    for (const session of ['other', undefined]) assert.match(await state({ session }), /\|\|here$/)

    assert.match(await run(leaveNoState), /session is as it was/)
    const slow = pidOf(await run(`${set('stale')} ${separator} node -e "setTimeout(Date, 500)"`, { timeout_ms: 0 }))
    await run(set('fresh'))
    await server.ok('read_output', { pid: slow, timeout_ms: 20_000, wait_for: 'never' })
    assert.equal(await state(), 'a b|fresh|')
    assert.deepEqual(fs.readdirSync(TMPDIR), [])

    fs.rmSync(server.path('a b'), { recursive: true })
    assert.match(await server.refused('execute_command', { command: 'ls', session: 'work' }), /back in the workspace/)
    assert.match(await run('echo a'), /exited 0\na$/)
  })
}

inEachShell("a program that is not found is looked for in the project's own folders", async (t, shell) => {
  if (isWine && shell === 'cmd') return t.skip("Wine's cmd complains in other words than Windows'")
  const programs = isWindows
    ? { lintish: '.venv/Scripts/lintish.exe', buildish: 'node_modules/.bin/buildish.cmd' }
    : { lintish: '.venv/bin/lintish', buildish: 'node_modules/.bin/buildish' }
  const cwd = withPrograms({ [programs.lintish]: '', [programs.buildish]: '', 'src/x': '' })
  const { run } = await startShell(t, { cwd, shell })
  const hint = async (...call) => /--- The project has it: (.*)$/.exec(await run(...call))?.[1]
  assert.equal(await hint('lintish', { cwd: 'src' }), programs.lintish)
  assert.equal(await hint('buildish', shell === 'bash' ? { shell: 'sh' } : {}), programs.buildish)
  assert.equal(await hint('nothingish'), undefined)
})

test('max_chars gives more output, up to the reply limit', async (t) => {
  const server = await startShell(t, {
    files: { 'n.js': 'for (let n = 1; n <= process.argv[2]; n++) console.log(`${n}`)' },
  })
  const reply = await server.run('node n.js 3000', { max_chars: 20_000 })
  assert.equal(reply.match(/^\d+$/gm).length, 3000)
  assert.doesNotMatch(await server.ok('read_output', { pid: pidOf(reply), from_line: 1, max_chars: 20_000 }), /Read on/)
  assert.match(await server.run('node n.js 9000', { max_chars: 1e9 }), /\n9000\n--- Cut from 9000 lines/)
})

test("the profile's order wins over a bare PATH, but not over one that somebody chose", onUnix, async (t) => {
  const HOME = withPrograms({
    'shims/sort': 'echo managed',
    'chosen/sort': 'echo chosen',
    '.bash_profile': 'PATH=$HOME/shims:$PATH',
  })
  const npx = { npm_command: 'exec', npm_config_prefix: '/x', npm_config_registry: 'mine' }
  for (const [env, expected] of [
    [{ PATH: '/usr/bin:/bin' }, 'managed\n[] []'],
    [{ PATH: `${HOME}/chosen:/usr/bin:/bin`, npm_config_prefix: '/x' }, 'chosen\n[/x] []'],
    [{ PATH: `${HOME}/chosen:/npm/node-gyp-bin:/usr/bin:/bin`, ...npx }, 'managed\n[] [mine]'],
  ]) {
    const server = await startShell(t, { env: { HOME, ...env } })
    assert.equal(outputOf(await server.run('sort; echo "[$npm_config_prefix] [$npm_config_registry]"')), expected)
  }
})

test('fish runs what it can parse, and bash the rest', needsOnLinux('fish'), async (t) => {
  const SHELL = onPath('fish')
  const server = await startShell(t, { env: { SHELL } })
  const { tools } = await server.client.listTools()
  assert.match(tools.find((tool) => tool.name === 'execute_command').description, /^Run a fish command/)
  assert.equal(outputOf(await server.run('for n in 1 2; echo $n; end')), '1\n2')
  assert.equal(
    outputOf(await server.run('for n in 1 2; do echo $n; done')),
    '1\n2\n--- fish cannot parse this, so bash ran it.',
  )
  await server.run('export A=1', { session: 's' })
  assert.match(await server.run('echo "[$A]"', { session: 's' }), /\[1\]/)
})

inEachShell('a session keeps its folder, its variables and the exit code', async (t, shell) => {
  const files = { 'é b/show.js': 'console.log(process.env.A); process.exit(4)' }
  const { run } = await startShell(t, { shell, files })
  const setUp = { bash: 'cd "é b"; export A=ü', pwsh: 'cd "é b"; $env:A = "ü"', cmd: 'cd "é b" & set "A=ü"' }
  await run(setUp[shell], { session: 's' })
  assert.match(await run('node show.js', { session: 's' }), /exited 4\nü$/)
})

test("a loop in cmd's session runs to its end", onWindows, async (t) => {
  const { run } = await startShell(t, { shell: 'cmd' })
  assert.equal(outputOf(await run('for %i in (1 2 3) do @set "A=%i"& echo %i', { session: 's' })), '1\n2\n3')
  assert.equal(outputOf(await run('echo %A%', { session: 's' })), '3')
})

test("a session's commands run in the order sent, and follow the cd of one that still runs", onUnix, async (t) => {
  const TMPDIR = scratch()
  const { run, read, cwd } = await startShell(t, { files: { 'app/a': '' }, env: { TMPDIR } })
  const numbers = Array.from({ length: 30 }, (_, index) => index)
  await Promise.all(numbers.map((number) => run(`echo ${number} >> order`, { session: 's' })))
  assert.equal(read('order'), `${numbers.join('\n')}\n`)
  await run('cd app; export B=2; echo ready; sleep 60', { session: 's', wait_for: 'ready', env: ['A=1'] })
  assert.match(await run('echo $PWD $A', { session: 's' }), new RegExp(`${cwd}/app 1\n[^]*not what it exported`))
  const saved = fs.readdirSync(TMPDIR).map((name) => fs.readFileSync(path.join(TMPDIR, name), 'utf8'))
  assert.deepEqual(saved, [''])
})

test("a killed server leaves no session's variables on disk", onUnix, async (t) => {
  const TMPDIR = scratch()
  const { run, pid } = await startShell(t, { env: { TMPDIR } })
  await run('export TOKEN=made-up; echo ready; sleep 60', { session: 's', wait_for: 'ready' })
  process.kill(pid, 'SIGKILL')
  await eventually(() => fs.readdirSync(TMPDIR).length === 0)
})

test('as the default shell, zsh gives what bash gives for POSIX commands', needsOnLinux('zsh'), async (t) => {
  const { run } = await startShell(t, { files: { 'a.ts': 'needle\n' }, env: { SHELL: onPath('zsh') } })
  for (const command of [
    'grep -rn needle --include=*.ts .',
    'echo ==== [x a[0] what? http://h/?a=1',
    'for path in a.ts; do cat "$path"; done',
    'false; status=$?; echo $status; exit 3',
    'echo a.ts | while read -r path; do ls $path; done',
    'list="a b"; for each in $list; do echo "<$each>"; done',
    'A=app; p="*.ts"; echo $A:latest $A:src/a "$A[1]" $p $((010+1)) "a\\nb"',
    '(echo o; echo e >&2) 2>&1 >/dev/null | cat',
    'path=x; cat <<END\n$path\nEND',
  ]) {
    const reply = async (more) => (await run(command, more)).replace(/^PID \d+/, '')
    for (const session of [undefined, 's'])
      assert.equal(await reply({ session }), await reply({ shell: 'bash' }), command)
  }
  assert.match(await run('echo *.none', { shell: 'zsh' }), /no matches found/)
})
