// MCP servers behind the SDK's real client, each with a scratch home folder.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'

/** @typedef {{ command?: string, args: string[], env?: Record<string, string>, homeFiles?: string[] }} Program */

/** @type {Program} */
export const OURS = { args: [fileURLToPath(new URL('../cli.js', import.meta.url))] }

const scratchRoot = fs.mkdtempSync(path.join(os.tmpdir(), 'mcp-files-bench-'))
process.on('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }))

/** @type {() => string} */
export const scratch = () => fs.mkdtempSync(path.join(scratchRoot, 'd'))

/** @param {Program} program @param {string} cwd @param {string} [home] */
export async function connect({ command = process.execPath, args, env, homeFiles = [] }, cwd, home = scratch()) {
  for (const file of homeFiles.map((name) => path.join(home, name))) {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, '')
  }
  const client = new Client({ name: 'bench', version: '1' })
  const transport = new StdioClientTransport({
    command,
    args,
    cwd,
    env: { HOME: home, SHELL: '/bin/bash', ...env },
    stderr: 'ignore',
  })
  await client.connect(transport)
  return {
    client,
    pid: transport.pid ?? 0,
    close: () => client.close(),
    /** @type {(name: string, input: Record<string, unknown>) => Promise<string>} */
    async call(name, input) {
      const { content } = await client.callTool({ name, arguments: input }, undefined, { timeout: 120_000 })
      return /** @type {{ text?: string }[]} */ (content).map((part) => part.text).join('\n')
    },
  }
}

/** A search that has filled its page may stop, and then a second one counts the rest, as the peers do. @type {(server: Awaited<ReturnType<typeof connect>>, query: Record<string, unknown>) => Promise<number>} */
export async function countMatches(server, query) {
  const page = await server.call('search_code', query)
  const reply = page.includes('--- At least') ? await server.call('search_code', { ...query, output: 'count' }) : page
  return Number(/--- (\d+) matching/.exec(reply)?.[1] ?? 0)
}

/** @type {(file: string) => string} A process can end at any moment. */
function readProc(file) {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8')
  } catch {
    return ''
  }
}

/** @type {(pid: number, field: 'VmRSS' | 'VmHWM') => number} */
export const memoryMb = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(`${pid}/status`))?.[1] ?? 0) / 1024

/** @type {(pid: number) => number[]} A server and its children, such as its parser helpers. */
export const familyOf = (pid) => [
  pid,
  ...fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readProc(`${pid}/task/${task}/children`).split(' ').filter(Boolean).map(Number)),
]

/** @type {(pid: number) => boolean} */
export const isParserHelper = (pid) => readProc(`${pid}/cmdline`).includes('mcp-files-parser')

/** @type {<Value>(work: () => Value) => Promise<{ ms: number, value: Awaited<Value> }>} */
export async function timed(work) {
  const start = performance.now()
  const value = await work()
  return { ms: performance.now() - start, value }
}

/** @type {(values: number[]) => number} */
export const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1] ?? NaN

/** Where Rust's tools are, for a server whose home folder is a scratch one. */
export const toolchains = () => ({
  CARGO_HOME: process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
})

/** @type {(pid: number) => number} in clock ticks */
export const cpuTime = (pid) =>
  (fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1] ?? '')
    .split(' ')
    .slice(11, 13)
    .reduce((sum, ticks) => sum + Number(ticks), 0)

/** @type {(pid: number) => Promise<boolean>} Whether it does no work for a third of a second. */
export async function isIdle(pid) {
  const before = cpuTime(pid)
  await new Promise((resolve) => setTimeout(resolve, 330))
  return cpuTime(pid) === before
}
