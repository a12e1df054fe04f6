// Start-up, one edit and one command, in turns with the other servers.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import readline from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { corpus, filesIn } from './corpora.mjs'
import { BARE_NODE, DESKTOP_COMMANDER, FILESYSTEM, MCP_FILES } from './peers.mjs'
import { connect, median, memoryMb, OURS, scratch, timed } from './servers.mjs'

/** @typedef {import('./report.mjs').Row} Row */

/** @type {(rounds: number, contenders: Record<string, (round: number) => Promise<number>>) => Promise<(name: string) => number>} */
async function inTurns(rounds, contenders) {
  const times = new Map(Object.keys(contenders).map((name) => [name, /** @type {number[]} */ ([])]))
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contenders)) times.get(name)?.push(await measure(round))
  }
  return (name) => median(times.get(name) ?? [])
}

/** @type {(ms: (name: string) => number, names: string[]) => string} */
const beside = (ms, names) => names.map((name) => `${name} ${ms(name).toFixed(0)} ms`).join('; ')

/** The SDK's client spends time of its own on each start, which hides a part of the difference. @type {(program: import('./servers.mjs').Program, home: string) => Promise<number>} */
async function plainStart({ args }, home) {
  const [cwd, clientInfo] = [scratch(), { name: 'bench', version: '1' }]
  const start = performance.now()
  const child = spawn(process.execPath, args, { cwd, env: { HOME: home }, stdio: ['pipe', 'pipe', 'ignore'] })
  const replies = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  /** @type {(message: object) => unknown} */
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } })
  await replies.next()
  send({ method: 'notifications/initialized' })
  send({ id: 2, method: 'tools/list' })
  assert.ok(JSON.parse((await replies.next()).value).result.tools)
  const ms = performance.now() - start
  child.stdin.end()
  await once(child, 'exit')
  return ms
}

/** @type {() => Promise<Row[]>} */
export async function startUp() {
  const programs = {
    ours: OURS,
    bare: BARE_NODE,
    'our first start ever': { ...OURS },
    'mcp-files': MCP_FILES,
    'Desktop Commander': DESKTOP_COMMANDER,
    filesystem: FILESYSTEM,
  }
  // The first start caches the compiled JavaScript.
  const usedHome = scratch()
  await connect(OURS, scratch(), usedHome).then((server) => sleep(1500).then(server.close))
  /** @type {number[]} */
  const memory = []
  /** @type {(program: import('./servers.mjs').Program) => () => Promise<number>} */
  const launch = (program) => async () => {
    const [cwd, home] = [scratch(), program === OURS ? usedHome : scratch()]
    const { ms, value: server } = await timed(async () => {
      const started = await connect(program, cwd, home)
      await started.client.listTools()
      return started
    })
    if (program === OURS) memory.push(memoryMb(server.pid, 'VmHWM'))
    await server.close()
    return ms
  }
  const ms = await inTurns(
    21,
    Object.fromEntries(Object.entries(programs).map(([name, program]) => [name, launch(program)])),
  )
  const plain = await inTurns(41, {
    ours: () => plainStart(OURS, usedHome),
    bare: () => plainStart(BARE_NODE, usedHome),
  })
  return [
    {
      measure: 'Spawn to answered tools/list, from a plain stdio client',
      ours: plain('ours'),
      unit: 'ms',
      peer: ['bare Node', plain('bare')],
      limit: 2.1 * plain('bare'),
    },
    {
      measure: "The same from the SDK's client",
      ours: ms('ours'),
      unit: 'ms',
      peer: ['bare Node', ms('bare')],
      limit: 2.1 * ms('bare'),
      others: beside(ms, Object.keys(programs).slice(2)),
    },
    { measure: 'Memory after start', ours: median(memory), unit: 'MB', limit: 70 },
  ]
}

/** @type {() => Promise<Row[]>} */
export async function editAndRun() {
  const root = corpus('npm effect@3.10.0 src')
  const texts = filesIn(root, /\.ts$/).map((file) => fs.readFileSync(path.join(root, file), 'utf8'))
  const source = texts.toSorted(
    (left, right) => Math.abs(left.split('\n').length - 2000) - Math.abs(right.split('\n').length - 2000),
  )[0]
  const cwd = scratch()
  const [ours, commander, filesystem] = [
    await connect({ args: [...OURS.args, '--language-servers', 'off'] }, cwd),
    await connect(DESKTOP_COMMANDER, cwd),
    await connect(FILESYSTEM, cwd),
  ]

  /** @type {(name: string, edit: (file: string, old: string, replacement: string) => Promise<string>) => (round: number) => Promise<number>} */
  const editing = (name, edit) => async (round) => {
    const file = path.join(cwd, `${name}.ts`)
    /** @type {(count: number) => string} */
    const marker = (count) => `export const marker = ${count};`
    if (round === 0) fs.writeFileSync(file, `${source}${marker(0)}\n`)
    const { ms } = await timed(() => edit(file, marker(round), marker(round + 1)))
    assert.equal(fs.readFileSync(file, 'utf8'), `${source}${marker(round + 1)}\n`, name)
    return ms
  }
  const edit = await inTurns(41, {
    ours: editing('ours', (file_path, old_string, new_string) =>
      ours.call('search_replace', { file_path, old_string, new_string }),
    ),
    commander: editing('commander', (file_path, old_string, new_string) =>
      commander.call('edit_block', { file_path, old_string, new_string }),
    ),
    filesystem: editing('filesystem', (file, oldText, newText) =>
      filesystem.call('edit_file', { path: file, edits: [{ oldText, newText }] }),
    ),
  })

  /** @type {(server: typeof ours, tool: string) => () => Promise<number>} */
  const running = (server, tool) => async () => {
    const { ms, value } = await timed(() => server.call(tool, { command: 'echo hi', timeout_ms: 5000 }))
    assert.match(value, /^hi$/m)
    return ms
  }
  const run = await inTurns(41, {
    ours: running(ours, 'execute_command'),
    commander: running(commander, 'start_process'),
  })
  await Promise.all([ours, commander, filesystem].map((server) => server.close()))
  return [
    {
      measure: 'One replacement in 2,000 lines of TypeScript, no language server',
      ours: edit('ours'),
      unit: 'ms',
      peer: ['Desktop Commander', edit('commander')],
      limit: edit('commander'),
      others: beside(edit, ['filesystem']),
    },
    {
      measure: 'execute_command of echo hi',
      ours: run('ours'),
      unit: 'ms',
      peer: ['Desktop Commander', run('commander')],
      limit: run('commander') / 2,
    },
  ]
}
