// What a client's hooks add to its own calls, and what the server holds for eight worktrees. Linux only.
// Usage: node bench/hooks.mjs [CHECKOUT]
import path from 'node:path'
import { corpus, exec } from './corpora.mjs'
import { connect, median, memoryMb, OURS, scratch, timed } from './servers.mjs'

const GIT = ['-c', 'gc.auto=0', '-c', 'user.name=bench', '-c', 'user.email=bench@example.com']
const WORKTREES = 8

function checkOut() {
  const folder = scratch()
  exec(folder, 'cp', '-a', `${corpus('pypi django==5.1.4')}/.`, '.')
  for (const words of ['init -q', 'add -A', 'commit -qm start']) exec(folder, 'git', ...GIT, ...words.split(' '))
  return folder
}
const cwd = process.argv[2] ?? checkOut()
const env = { MCP_FILES_LANGUAGE_SERVERS: 'off' }

/** Both hooks of a call that changes nothing. @type {(server: Awaited<ReturnType<typeof connect>>, input: object) => Promise<number>} */
async function hooksMs(server, input) {
  const send = (/** @type {string} */ event) =>
    server.call('client_hook', { event, id: 'a', cwd, tool: 'Bash', ...input })
  return (await timed(() => send('PreToolUse').then(() => send('PostToolUse')))).ms
}

const CALLS = {
  make: { command: 'make' },
  ls: { command: 'ls' },
  Edit: { tool: 'Edit', path: path.join(cwd, 'README') },
}
for (const mode of ['watch', 'poll']) {
  const server = await connect({ args: [...OURS.args, '--index', mode], env }, cwd)
  console.log(`${mode}, the first call: ${(await hooksMs(server, CALLS.make)).toFixed(0)} ms`)
  for (const [name, input] of Object.entries(CALLS)) {
    const times = []
    for (let i = 0; i < 21; i++) times.push(await hooksMs(server, input))
    console.log(`${mode}, ${name}: ${median(times).toFixed(1)} ms`)
  }
  await server.close()
}

if (!process.argv[2]) {
  const server = await connect({ ...OURS, env }, cwd)
  for (let count = 1; count <= WORKTREES; count++) {
    const [worktree, agent] = [path.join(cwd, '.claude/worktrees', String(count)), `agent ${count}`]
    exec(cwd, 'git', 'worktree', 'add', '-q', '--detach', worktree)
    await hooksMs(server, { ...CALLS.make, cwd: worktree, agent })
    await server.call('client_hook', { event: 'PreToolUse', id: agent, cwd: worktree, tool: 'mcp__ours', agent })
    const calls = { find_code: { query: 'compile a query to SQL' }, find_references: { symbol: 'get_compiler' } }
    for (const [name, input] of Object.entries(calls))
      await server.client.callTool({ name, arguments: input, _meta: { 'claudecode/toolUseId': agent } })
    if (count === 1 || count === WORKTREES)
      console.log(`Memory with ${count} in use: ${memoryMb(server.pid, 'VmRSS').toFixed(0)} MB`)
  }
  await server.close()
}
