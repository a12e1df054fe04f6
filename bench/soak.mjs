// Mixed calls from 16 HTTP clients and two stdio servers on one tree, with cancellations, dropped connections and
// outside edits: node bench/soak.mjs [CALLS]. It fails if an edit is lost, a file is torn, or anything leaks.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { background } from '../scripts/checks/tools.mjs'
import { connect, familyOf, isParserHelper, memoryMb, OURS, scratch } from './servers.mjs'

const CALLS = Number(process.argv[2] ?? 100_000)
const [HTTP_CLIENTS, WORKERS, SHARED_FILES, SAMPLES] = [16, 18, 4, 10]
const TOKEN = 'soak-token'

const [tree, HOME, staging] = [scratch(), scratch(), scratch()]
const workers = Array.from({ length: WORKERS }, (_, index) => index)
/** @type {(name: string) => string} */
const read = (name) => fs.readFileSync(path.join(tree, name), 'utf8')
/** @type {(worker: number, count: number) => string} */
const counter = (worker, count) => `export const w${worker} = ${count};`
const WHOLE = new RegExp(`// first\\n(export const w\\d+ = \\d+;\\n){${WORKERS}}// last`)

for (let file = 0; file < SHARED_FILES; file++) {
  fs.writeFileSync(
    path.join(tree, `shared${file}.ts`),
    `// first\n${workers.map((worker) => `${counter(worker, 0)}\n`).join('')}// last\n`,
  )
}
for (let file = 0; file < 200; file++) {
  fs.writeFileSync(path.join(tree, `module${file}.py`), `def step${file}(a):\n    return step${file + 1}(a)\n`)
}

const args = [...OURS.args, '--tools', 'default,notes']
const env = { HOME, PATH: process.env.PATH, SHELL: '/bin/sh', MCP_FILES_TOKEN: TOKEN }
const url = await background([...args, '--http', '--port=0'], { cwd: tree, env }, /http:\S+\/mcp/)
const headers = { authorization: `Bearer ${TOKEN}` }
const stdio = [await connect({ args }, tree, HOME), await connect({ args }, tree, HOME)]
const status = /** @type {{ pid: number }} */ (await (await fetch(new URL('status', url), { headers })).json())
const pids = [status.pid, ...stdio.map((server) => server.pid)]

async function join() {
  const client = new Client({ name: 'soak', version: '1' })
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }))
  return client
}

const tally = { calls: 0, edits: 0, cancelled: 0, dropped: 0, outside: 0, logged: 0 }
const states = await Promise.all(
  workers.map(async (worker) => ({
    client: stdio[worker - HTTP_CLIENTS]?.client ?? (await join()),
    counts: Array(SHARED_FILES).fill(0),
    appended: 0,
    seed: worker + 1,
  })),
)

/** @param {number} worker @param {number} until */
async function work(worker, until) {
  const state = states[worker] ?? assert.fail()
  /** @type {(below: number) => number} */
  const random = (below) =>
    Math.floor(((state.seed = (Math.imul(state.seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below)
  /** @type {(name: string, input: Record<string, unknown>, signal?: AbortSignal) => Promise<string>} */
  const call = async (name, input, signal) => {
    tally.calls++
    return Object((await state.client.callTool({ name, arguments: input }, undefined, { signal })).content)[0].text
  }
  /** @type {(name: string, input: Record<string, unknown>) => Promise<unknown>} Leaves a call part-way. */
  const abandon = async (name, input) => {
    const [drops, leave] = [worker < HTTP_CLIENTS && !random(3), new AbortController()]
    const running = call(name, input, leave.signal).catch(() => {})
    await sleep(random(30))
    tally[drops ? 'dropped' : 'cancelled']++
    if (drops) state.client = await state.client.close().then(join)
    else leave.abort()
    return running
  }

  while (tally.calls < until) {
    const [roll, file, number] = [random(100), random(SHARED_FILES), random(200)]
    const shared = `shared${file}.ts`
    if (roll < 20) {
      const [old_string, new_string] = [counter(worker, state.counts[file]), counter(worker, ++state.counts[file])]
      const edit = { file_path: shared, old_string, new_string }
      // An abandoned edit lands or does not. Either way, one more try leaves it made once.
      if (roll < 2) await abandon('search_replace', edit)
      assert.match(await call('search_replace', edit), roll < 2 ? /Undo id|was not found/ : /Undo id/)
      assert.ok(read(shared).includes(new_string), `lost: ${new_string}`)
      tally.edits++
    } else if (roll < 25) {
      assert.match(
        await call('write_file', {
          path: `log${worker % 2}`,
          content: `${worker} ${state.appended++}\n`,
          mode: 'append',
        }),
        /Undo id/,
      )
      tally.edits++
    } else if (roll < 28) {
      const id = /Undo id: (\w+)/.exec(
        await call('write_file', { path: `own${worker}.txt`, content: 'a mistake' }),
      )?.[1]
      await call('undo_edit', { id })
      assert.ok(!fs.existsSync(path.join(tree, `own${worker}.txt`)))
    } else if (roll < 33) {
      const [name, staged] = [`fresh${worker}x${tally.outside++}`, path.join(staging, String(worker))]
      fs.writeFileSync(staged, `def ${name}():\n    pass\n`)
      fs.renameSync(staged, path.join(tree, `outside${worker}.py`))
      assert.match(await call('read_symbol', { symbols: [name] }), /^=== 1:2:outside/)
    } else if (roll < 36) {
      assert.match(
        await call('execute_command', { command: `echo ${number}`, tty: roll === 35, timeout_ms: 40_000 }),
        new RegExp(`exited 0\\n${number}$`, 'm'),
      )
    } else if (roll < 37) await abandon('execute_command', { command: 'sleep 0.3 | cat' })
    else if (roll < 38) await abandon('find_references', { symbol: 'a' })
    else if (roll < 39) assert.match(await call('thread_log', { message: `number ${++tally.logged}` }), /^Logged/)
    else if (roll < 60) assert.match(await call('read_file', { path: shared }), WHOLE)
    else if (roll < 80)
      assert.match(await call('read_symbol', { symbols: [`step${number}`] }), new RegExp(`^=== 1:2:module${number}.py`))
    else if (roll < 88) assert.match(await call('find_references', { symbol: `step${number}` }), /definition/)
    else if (roll < 94)
      assert.match(await call('search_code', { pattern: `step${number}(a):` }), new RegExp(`module${number}.py`))
    else assert.match(await call('structure', { path: shared }), new RegExp(`^(w\\d+ \\d+-\\d+\\n?){${WORKERS}}$`))
  }
}

/** @type {(pid: number) => Record<'memory' | 'threads' | 'descriptors' | 'children', number>} */
function usage(pid) {
  const threads = fs.readdirSync(`/proc/${pid}/task`)
  // Parser helpers come and go with the load. Each takes one thread and two pipes.
  const children = familyOf(pid).slice(1)
  const helpers = children.filter(isParserHelper).length
  // Clients keep idle connections for a while, and as many as they like.
  const sockets = pid === status.pid ? 'socket:' : 'none'
  const descriptors = fs
    .readdirSync(`/proc/${pid}/fd`)
    .filter((fd) => !fs.readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(sockets))
  return {
    memory: Math.round(memoryMb(pid, 'VmRSS')),
    threads: threads.length - helpers,
    descriptors: descriptors.length - 2 * helpers,
    children: children.length - helpers,
  }
}

const start = performance.now()
const samples = []
console.log('| Calls | MB, threads, descriptors, children: HTTP | stdio | stdio |\n|---|---|---|---|')
for (let round = 1; round <= SAMPLES; round++) {
  await Promise.all(workers.map((worker) => work(worker, (CALLS * round) / SAMPLES)))
  await sleep(1500)
  samples.push(pids.map(usage))
  console.log(
    `| ${tally.calls} | ${samples
      .at(-1)
      ?.map((sample) => Object.values(sample).join(', '))
      .join(' | ')} |`,
  )
}

for (const [worker, { counts, appended }] of states.entries()) {
  for (const [file, count] of counts.entries()) assert.ok(read(`shared${file}.ts`).includes(counter(worker, count)))
  const own = read(`log${worker % 2}`)
    .split('\n')
    .filter((line) => line.startsWith(`${worker} `))
  assert.deepEqual(
    own,
    Array.from({ length: appended }, (_, index) => `${worker} ${index}`),
  )
}
assert.match((await stdio[0]?.call('thread_read', { last_n: 1 })) ?? '', new RegExp(`^#${tally.logged} `))
assert.deepEqual(
  fs.readdirSync(tree).filter((name) => name.startsWith('.')),
  [],
)
for (const [index, last] of (samples.at(-1) ?? []).entries()) {
  const half = samples[SAMPLES / 2 - 1]?.[index] ?? assert.fail()
  for (const kind of /** @type {const} */ (['threads', 'descriptors', 'children']))
    assert.ok(last[kind] <= half[kind], `${kind} leak`)
  assert.ok(last.memory <= half.memory * 1.2, 'memory has not levelled off')
}
await Promise.all(states.slice(0, HTTP_CLIENTS).map(({ client }) => client.close()))
await sleep(8000)
const sockets = fs.readdirSync(`/proc/${status.pid}/fd`).length - usage(status.pid).descriptors
console.log(`\n${JSON.stringify({ ...tally, seconds: Math.round((performance.now() - start) / 1000), sockets })}`)
assert.ok(sockets < HTTP_CLIENTS, 'socket leak')
await Promise.all(stdio.map((server) => server.close()))
process.exit(0)
