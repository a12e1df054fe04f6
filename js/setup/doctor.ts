// `doctor`: tries each thing that stands between a client and a working server.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { engines, name, version } from '../../package.json'
import { messageOf } from '../errors'
import { type Launch, shakeHands } from '../mcp/client'
import { addon, platformName } from '../native'
import { Runtime } from '../runtime'
import { bytesOf, readEntry } from './client-config'
import { hooksState } from './client-hooks'
import { type Client, type HookSettings, installedClients } from './clients'
import { BARE_PATH, thisCopy } from './launch'

const NO_ENTRY = Symbol('no entry')
type Finding = string | typeof NO_ENTRY

export async function doctor(): Promise<number> {
  let status = 0
  const check = async (subject: string, work: () => Promise<Finding> | Finding): Promise<boolean> => {
    try {
      const found = await work()
      console.log(
        found === NO_ENTRY ? `--    ${subject}: no entry. "${name} setup" adds one` : `ok    ${subject}: ${found}`,
      )
      return true
    } catch (error) {
      console.log(`FAIL  ${subject}: ${messageOf(error).replaceAll('\n', '\n      ')}`)
      status = 1
      return false
    }
  }
  await check('Node', () => {
    if (parseInt(process.versions.node) >= Number(engines.node.slice(2)))
      return `${process.version} at ${process.execPath}`
    throw new Error(`${process.version} is too old. Install ${engines.node}.`)
  })
  // Without the binary, every later check would fail with the same message.
  if (!(await check('Binary', () => addon() && `${name} ${version} for ${platformName()}`))) return status
  await check('Handshake', () => start({ command: process.execPath, args: [thisCopy()] }))
  await check('Language servers', languageServers)
  const clients = installedClients()
  for (const client of clients) {
    const isGood = await check(client.label, () => checkEntry(client))
    const { label, hooks } = client
    if (hooks && isGood) await check(`${label}'s hooks`, () => checkHooks(client, hooks))
  }
  if (!clients.length) console.log(`--    No MCP client was found. "${name} setup" prints an entry to paste`)
  return status
}

/** A missing one is no failure: the tools work without it. */
async function languageServers(): Promise<string> {
  const runtime = new Runtime({})
  try {
    const rows = runtime.languageServers().map(({ language, server, install }) => {
      const fix = install ? `Install one with: ${install}` : 'Check its command in the config'
      return `\n      ${language}: ${server ?? `none starts. ${fix}`}`
    })
    return `${process.env.MCP_FILES_LANGUAGE_SERVERS === 'off' ? 'switched off' : 'started when needed'}${rows.join('')}`
  } finally {
    await runtime.close()
  }
}

/** As a desktop app does: in the top folder, with a bare PATH. */
async function start({ command, args, env }: Launch): Promise<string> {
  // On Windows the SDK would hand a missing program to cmd, whose error does not name it.
  if (path.isAbsolute(command) && !['', '.exe', '.cmd'].some((ending) => fs.existsSync(command + ending)))
    throw new Error(`${command} does not exist`)
  const bare: Record<string, string> = process.platform === 'win32' ? {} : { PATH: BARE_PATH }
  return `${await shakeHands({ command, args, env: { ...bare, ...env } }, path.parse(os.homedir()).root)} tools`
}

function checkHooks(client: Client, hooks: HookSettings): Finding {
  const state = hooksState(hooks)
  if (state === 'none') return NO_ENTRY
  if (!readEntry(client))
    throw new Error(
      `${hooks.file} has them, but there is no server for them to call. Run "${name} setup", or add --remove.`,
    )
  if (state === 'stale') throw new Error(`Those in ${hooks.file} are not this version's. "${name} setup" renews them.`)
  const off = hooks.offSwitch.pattern.exec(bytesOf(hooks.offSwitch.file).toString())
  if (off) throw new Error(`They do not run, because of ${off[0]} in ${hooks.offSwitch.file}.`)
  return [`in ${hooks.file}`, ...(hooks.advice ? [hooks.advice] : [])].join('. ')
}

async function checkEntry(client: Client): Promise<Finding> {
  const entry = readEntry(client)
  if (!entry) return NO_ENTRY
  const { command, args = [], env } = entry
  if (typeof command !== 'string') return `its entry in ${client.file} has no command, and was not tried`
  try {
    return `${await start({ command, args, env })}, from ${client.file}`
  } catch (error) {
    const fix = `"${name} setup" writes an entry that does.`
    throw new Error(
      `Its entry in ${client.file} does not start under a desktop app's PATH: ${messageOf(error)}\n${fix}`,
      { cause: error },
    )
  }
}
