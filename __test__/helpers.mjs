// Scratch folders, and the built package behind the SDK's real client.
import assert from 'node:assert/strict'
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import readline from 'node:readline'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

export { sleep }
export const project = path.dirname(path.dirname(fileURLToPath(import.meta.url)))
export const bin = path.join(project, 'cli.js')
export const fixtures = path.join(project, '__test__', 'fixtures')
export const isWindows = process.platform === 'win32'
export const isWine = Boolean(process.env.UNDER_WINE)
export const onLinux = { skip: process.platform !== 'linux' && 'only on Linux' }
export const onUnix = { skip: isWindows && 'only on Unix' }
export const onWindows = { skip: !isWindows && 'only on Windows' }
export const withLinks = { skip: isWine && 'Wine makes no links' }

export const PYTHON = isWindows ? 'python' : 'python3'

export const onPath = (program) =>
  process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, isWindows ? `${program}.exe` : program))
    .find(fs.existsSync)

/** Skips a test on a machine that lacks its programs. .ci/run installs them all, so there it never skips. */
export function needs(...programs) {
  const missing = programs.find((program) => !onPath(program))
  return { skip: !process.env.SKIP_NO_TEST && missing !== undefined && `needs ${missing}` }
}

export const needsOnLinux = (...programs) => ({ skip: onLinux.skip || needs(...programs).skip })

export const withFaults = {
  skip: process.platform === 'darwin' ? 'macOS has no fault library' : !process.env.FAULT_LIBRARY && needs('cc').skip,
}

/** Makes a symbolic link, where the system can. */
export const link = (target, file) => isWine || fs.symlinkSync(target, file)

/** The cases of a test that rest on such links. */
export const ifLinks = (...cases) => (isWine ? [] : cases)

/** A path as it stands in a JSON string. */
export const inJson = (file) => JSON.stringify(file).slice(1, -1)

const scratchRoot = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'mcp-files-test-')))
fs.chmodSync(scratchRoot, 0o755)
process.on('exit', () => {
  const remove = (maxRetries) => fs.rmSync(scratchRoot, { recursive: true, force: true, maxRetries })
  // Retries come second, since on Windows Node spends them all on each read-only file, such as git's objects.
  try {
    remove(0)
  } catch {
    remove(10)
  }
})

export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), content)
  }
  return folder
}

export const scratch = (files = {}) => write(fs.mkdtempSync(path.join(scratchRoot, 'd')), files)

export function environment(more = {}) {
  const home = more.HOME ?? scratch()
  const windows = { USERPROFILE: home, APPDATA: path.join(home, 'Roaming'), LOCALAPPDATA: path.join(home, 'Local') }
  return {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    HOME: home,
    // A test of the language servers switches them on.
    MCP_FILES_LANGUAGE_SERVERS: 'off',
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
    ...(isWindows ? windows : { SHELL: '/bin/bash' }),
    ...more,
  }
}

export const utf16 = (text, order = 'le') =>
  order === 'le' ? Buffer.from(`\ufeff${text}`, 'utf16le') : utf16(text).swap16()

/** Starts a server in a folder holding `files`, and stops it when the test `t` ends. */
export async function start(
  t,
  { files, cwd = scratch(files), args = [], env, roots, command = [process.execPath, bin] } = {},
) {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: roots ? { roots: { listChanged: true } } : {} },
  )
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((uri) => ({ uri })) }))
  const transport = new StdioClientTransport({
    command: command[0],
    args: [...command.slice(1), ...args],
    cwd,
    env: environment(env),
    stderr: 'pipe',
  })
  const server = { client, cwd, stderr: '', ...callsOn(client), close: () => client.close() }
  transport.stderr.on('data', (text) => (server.stderr += text))
  t.after(server.close)
  await client.connect(transport)
  return Object.assign(server, {
    pid: transport.pid,
    path: (name) => path.join(cwd, name),
    read: (name) => fs.readFileSync(path.join(cwd, name), 'utf8'),
  })
}

export function callsOn(client) {
  const call = async (name, input, options) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, undefined, options)
    return { text: content[0].text, content, isError }
  }
  const expecting = (isError) => async (name, input, options) => {
    const reply = await call(name, input, options)
    assert.equal(reply.isError, isError, `${name}: ${reply.text}`)
    return reply.text
  }
  return { call, ok: expecting(false), refused: expecting(true) }
}

/** A server spoken to in raw lines, for what no well-behaved client would send. */
export function startRaw(t, { cwd = scratch(), args = [], env } = {}) {
  const child = spawn(process.execPath, [bin, ...args], {
    cwd,
    env: environment(env),
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  t.after(() => child.kill('SIGKILL'))
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const next = async () => JSON.parse((await lines.next()).value)
  const send = (message) =>
    child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  const ask = (message) => (send(message), next())
  const clientInfo = { name: 'raw', version: '1' }
  const initialize = (capabilities = {}) =>
    ask({ id: 0, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities, clientInfo } })
  return { child, send, next, ask, initialize }
}

/** An HTTP server on a free port. `join` connects one more client. */
export async function startHttp(t, { files, cwd = scratch(files), args = ['--http', '--port', '0'], env = {} } = {}) {
  const child = spawn(process.execPath, [bin, ...args], {
    cwd,
    env: environment(env),
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  t.after(() => child.kill('SIGKILL'))
  let stderr = ''
  child.stderr.on('data', (text) => (stderr += text))
  await eventually(() => stderr.includes('/mcp') || child.exitCode !== null)
  const url = /http:\S+\/mcp/.exec(stderr)?.[0] ?? assert.fail(stderr)
  async function join() {
    const client = new Client({ name: 'test', version: '1' })
    const headers = env.MCP_FILES_TOKEN ? { authorization: `Bearer ${env.MCP_FILES_TOKEN}` } : {}
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
    t.after(() => client.close())
    await client.connect(transport)
    return { client, transport, ...callsOn(client) }
  }
  return { child, cwd, url, join }
}

export const toolNames = async ({ client }) => (await client.listTools()).tools.map((tool) => tool.name)

export const cli = (cwd, args, { env, input, program = bin } = {}) =>
  spawnSync(process.execPath, [program, ...args], {
    cwd,
    env: environment(env),
    input,
    encoding: 'utf8',
    timeout: 120_000,
    maxBuffer: 2 ** 28,
  })

/** The value of an expression in a Node script that has the package as `api`. */
export function inScript(cwd, expression, env) {
  const script = `const api = require(${JSON.stringify(project)}); (async () => console.log(JSON.stringify(${expression})))()`
  const { stdout, stderr } = spawnSync(process.execPath, ['-e', script], {
    cwd,
    env: environment(env),
    encoding: 'utf8',
  })
  return stdout ? JSON.parse(stdout) : assert.fail(stderr)
}

/** The `from:to:path` of each header in a reply. */
export const headers = (text) => [...text.matchAll(/^=== (.+) ===$/gm)].map((match) => match[1])

export const rows = (text) => text.split('\n').filter((row) => !row.startsWith('--- '))

export async function eventually(check, what = () => check) {
  for (let attempt = 0; attempt < 600; attempt++) {
    if (await check()) return
    await sleep(25)
  }
  assert.fail(`never came true: ${typeof what === 'function' ? what() : what}`)
}

/** A seeded generator: `random(n)` is a whole number below n, and `random(list)` one of its items. */
export function seeded(seed) {
  return (choice) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0
    const pick = (count) => Math.floor((seed / 2 ** 32) * count)
    return typeof choice === 'number' ? pick(choice) : choice[pick(choice.length)]
  }
}

export const git = (cwd, ...words) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...words], {
    cwd,
    env: environment(),
    encoding: 'utf8',
    stdio: 'pipe',
  })

/** Makes a repository of a folder, with these `name=value` settings. */
export function commitAll(cwd, settings = []) {
  git(cwd, 'init', '-q')
  for (const setting of settings) git(cwd, 'config', ...setting.split(/=(.*)/, 2))
  // Git does not trust a file that is as new as its index.
  for (const name of Object.keys(snapshot(cwd, /^\.git$/))) fs.lutimesSync(path.join(cwd, name), 1e9, 1e9)
  git(cwd, 'add', '-A')
  git(cwd, 'commit', '-qm', 'start')
}

/** Everything under a folder but the `skipped` names, for comparing two states of it. */
export function snapshot(folder, skipped = /^$/) {
  const describe = (name) => {
    const file = path.join(folder, name)
    const stats = fs.lstatSync(file)
    if (stats.isSymbolicLink()) return `link to ${fs.readlinkSync(file)}`
    if (stats.size > 64 << 20) return `${stats.size} bytes`
    return `${(stats.mode & 0o7777).toString(8)} ${stats.isFile() ? fs.readFileSync(file, 'latin1') : 'folder'}`
  }
  const names = (inside) =>
    fs.readdirSync(path.join(folder, inside), { withFileTypes: true }).flatMap((entry) => {
      const name = path.posix.join(inside, entry.name)
      if (skipped.test(entry.name)) return []
      return entry.isDirectory() ? [name, ...names(name)] : [name]
    })
  return Object.fromEntries(names('').map((name) => [name, describe(name)]))
}

export const block = (file, search, replacement) =>
  [file, '<<<<<<< SEARCH', search, '=======', replacement, '>>>>>>> REPLACE\n']
    .filter((line) => line !== null)
    .join('\n')

/** What a reply says of a panic in the server. */
export const BUG = /hit a bug/
/** The same, and of a panic or a hang in a parser's helper. */
export const PARSER_FAILURE = /hit a bug|parser crashed|could not be parsed/

export const undoId = (reply) => /Undo id: (\w+)/.exec(reply)[1]

/** Runs `[before, input, after]` cases through one tool. A RegExp for `after` is the refusal expected. */
export async function checkEdits(server, tool, name, cases) {
  for (const [before, input, after] of cases) {
    fs.writeFileSync(server.path(name), before)
    await server.call('read_file', { path: name })
    const pathArgument =
      tool === 'edit_block' ? {} : { [/^(search|insert_text|edit)/.test(tool) ? 'file_path' : 'path']: name }
    const { text, isError } = await server.call(tool, { ...pathArgument, ...input })
    const context = `${JSON.stringify(before)} ${JSON.stringify(input)}\n${text}`
    assert.equal(isError, after instanceof RegExp, context)
    if (isError) assert.match(text, after)
    const [actual, expected] = [fs.readFileSync(server.path(name)), Buffer.from(isError ? before : after)]
    assert.ok(
      actual.equals(expected),
      `${context}\nleft ${JSON.stringify(actual.toString())}\nwant ${JSON.stringify(expected.toString())}`,
    )
  }
}

export const pidOf = (reply) => Number(/^PID (\d+)/.exec(reply)[1])

/** A command's reply without its first line. */
export const outputOf = (reply) => reply.split('\n').slice(1).join('\n')

export function isAlive(pid) {
  if (isWindows) {
    try {
      return process.kill(Number(pid), 0)
    } catch {
      return false
    }
  }
  if (process.platform === 'linux')
    return /\) [^Z]/.test(spawnSync('cat', [`/proc/${pid}/stat`], { encoding: 'utf8' }).stdout)
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
  return /^\s*[^Z\s]/.test(stdout)
}

/** The `pid` and `name` of each process that `parent` started. */
export function childrenOf(parent) {
  const [program, ...args] = isWindows
    ? ['pwsh', '-NoProfile', '-Command', `Get-Process | ForEach-Object { $_.Parent.Id, $_.Id, $_.Name -join ' ' }`]
    : ['ps', '-A', '-o', 'ppid=', '-o', 'pid=', '-o', 'comm=']
  const listing = execFileSync(program, args, { encoding: 'utf8', windowsHide: true })
  return [...listing.matchAll(new RegExp(`^ *${parent} +(\\d+) +(.+)`, 'gm'))].map(([, pid, name]) => ({
    pid: Number(pid),
    name,
  }))
}

/** A server with `run`, which waits long enough for any command that ends by itself. */
export async function startShell(t, options) {
  const server = await start(t, options)
  return Object.assign(server, {
    run: (command, more) =>
      server.ok('execute_command', { command, timeout_ms: 45_000, shell: options?.shell, ...more }),
  })
}

/** One test for each shell that Windows has, and one for bash and for PowerShell elsewhere. */
export function inEachShell(name, body, options = {}) {
  for (const shell of isWindows ? ['pwsh', 'cmd'] : ['bash', 'pwsh'])
    test(`${name}, in ${shell}`, { skip: options.skip || (shell === 'pwsh' && needs(shell).skip) }, (t) =>
      body(t, shell),
    )
}

/** A command for any shell, and the file that it runs. */
export const WAITS = 'node waits.js'
export const waits = {
  'waits.js': "require('fs').writeFileSync('pid', `${process.pid}`); setTimeout(() => {}, 120_000)",
}

let faultLibrary = process.env.FAULT_LIBRARY

/** The variables that load a program of faults/ into a server, and tell it what to do: see faults/linux.c. */
export function faults(FAULT, step, FAULT_UNDER, FAULT_MARK = '') {
  const inFaults = (name) => path.join(project, '__test__', 'faults', name)
  if (!faultLibrary) {
    faultLibrary = path.join(scratch(), isWindows ? 'faults.dll' : 'faults.so')
    const source = isWindows ? [inFaults('windows.c')] : ['-fPIC', inFaults('linux.c'), '-ldl']
    const { status, stderr } = spawnSync('cc', ['-shared', '-w', '-o', faultLibrary, ...source])
    assert.equal(status, 0, String(stderr))
  }
  const loader = isWindows
    ? { NODE_OPTIONS: `--require ${JSON.stringify(inFaults('windows.cjs'))}`, FAULT_LIBRARY: faultLibrary }
    : { LD_PRELOAD: faultLibrary }
  return { ...loader, FAULT, FAULT_AT: String(step), FAULT_UNDER, FAULT_MARK }
}

/** A server's undo folder, and in it the records of finished changes, oldest first. */
export function journalIn(state) {
  const folder = path.join(state, 'mcp-files-rs/undo')
  const inside = (parent) => fs.readdirSync(parent).map((name) => path.join(parent, name))
  return { folder, records: () => inside(path.join(folder, 'workspaces')).flatMap(inside) }
}
