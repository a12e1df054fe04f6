// `setup`: puts our entry in each client's config, or takes it out.
import readline from 'node:readline'
import { isDeepStrictEqual } from 'node:util'
import { name } from '../../package.json'
import type { CommandLine } from '../cli/arguments'
import { isOn } from '../cli/options'
import { messageOf } from '../errors'
import type { Launch } from '../mcp/client'
import { type Entry, readEntry, writeEntry } from './client-config'
import { hooksState, outdatedVersion, writeHooks } from './client-hooks'
import { type Client, clientNamed, installedClients } from './clients'
import { launchWith, serverOptions } from './launch'

interface Manner {
  isDryRun: boolean
  asks: boolean
}

export async function setup({ flags, named }: CommandLine): Promise<number> {
  const clients = named.client?.flatMap((names) => names.split(',')).map(clientNamed) ?? installedClients()
  const launch = isOn(named.remove) ? undefined : launchWith(await serverOptions(flags))
  if (!clients.length) {
    const entry = JSON.stringify({ mcpServers: { [name]: launch } }, null, 2)
    console.log(`No MCP client was found.${launch ? ` Paste this into your client's config:\n\n${entry}` : ''}`)
    return 0
  }
  if (launch) console.log(`Entry: ${JSON.stringify(launch)}`)
  const manner = { isDryRun: isOn(named['dry-run']), asks: Boolean(process.stdin.isTTY) && !isOn(named.yes) }
  let [status, isChanged] = [0, false]
  const wantsHooks = Boolean(launch) && isOn(named.hooks ?? []) && !isOn(flags['read-only'])
  for (const client of clients) {
    let subject = 'not changed'
    try {
      const outcome = await configure(client, launch, manner)
      isChanged ||= outcome === 'changed'
      subject = 'hooks not changed'
      if (outcome !== 'skipped' && (await configureHooks(client, wantsHooks, manner))) isChanged = true
    } catch (error) {
      console.error(`${client.label}: ${subject}. ${messageOf(error)}`)
      status = 1
    }
  }
  if (isChanged) console.log('Restart each changed client when it suits you.')
  return status
}

/** What the user added to our entry, such as an API key in `env`, stays. */
function merged(old: Entry | undefined, { env, ...launch }: Launch, client: Client): Entry {
  return {
    ...client.more,
    ...old,
    ...(client.more?.type && { type: client.more.type }),
    ...launch,
    ...(env && { env: { ...env, ...old?.env, ...pathFor(env, old) } }),
  }
}

/** A PATH that the user extended is kept, behind the folder of today's Node. */
function pathFor({ PATH = '' }: Record<string, string>, old: Entry | undefined): Record<string, string> {
  const kept = old?.env?.PATH?.split(':') ?? []
  const [nodeFolder = ''] = PATH.split(':')
  return { PATH: !kept.length ? PATH : (kept.includes(nodeFolder) ? kept : [nodeFolder, ...kept]).join(':') }
}

async function configure(
  client: Client,
  launch: Launch | undefined,
  { isDryRun, asks }: Manner,
): Promise<'changed' | 'skipped' | 'left'> {
  const { label, file } = client
  const old = readEntry(client)
  const entry = launch && merged(old, launch, client)
  const [verb, done, place] = !entry
    ? ['remove', 'removed', 'from']
    : old
      ? ['update', 'updated', 'in']
      : ['add', 'added', 'to']
  const was = old && entry ? ` Its arguments were ${JSON.stringify(old.args ?? [])}.` : ''
  if (isDeepStrictEqual(old, entry)) console.log(`${label}: ${entry ? 'already set up' : 'no entry'} in ${file}`)
  else if (isDryRun) console.log(`${label}: would ${verb} the entry ${place} ${file}${was}`)
  else if (asks && !(await confirm(`${label}: ${verb} the entry ${place} ${file}?`))) {
    console.log(`${label}: skipped`)
    return 'skipped'
  } else {
    const backup = await writeEntry(client, entry)
    console.log(`${label}: ${done} the entry ${place} ${file}${backup ? ` (backup: ${backup})` : ''}${was}`)
    return 'changed'
  }
  return 'left'
}

async function configureHooks(
  { label, hooks }: Client,
  isWanted: boolean,
  { isDryRun, asks }: Manner,
): Promise<boolean> {
  if (!hooks) return false
  const outdated = isWanted && outdatedVersion(hooks)
  if (outdated) console.log(`${label}: no hooks, since they need version ${hooks.since} and this is ${outdated}`)
  const adds = isWanted && !outdated
  if (hooksState(hooks) === (adds ? 'current' : 'none')) return false
  const what = adds
    ? `hooks to ${hooks.file}, so that what its own shell and edit tools change is checked and can be undone`
    : `our hooks from ${hooks.file}`
  const [verb, done] = adds ? ['add', 'added'] : ['remove', 'removed']
  if (isDryRun) console.log(`${label}: would ${verb} ${what}`)
  if (isDryRun || (asks && !(await confirm(`${label}: ${verb} ${what}?`)))) return false
  const backup = await writeHooks(hooks, adds)
  console.log(`${label}: ${done} ${what}${backup ? ` (backup: ${backup})` : ''}`)
  if (adds && hooks.advice) console.log(`${label}: ${hooks.advice}`)
  return true
}

function confirm(question: string): Promise<boolean> {
  const terminal = readline.createInterface({ input: process.stdin, output: process.stdout })
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(false)).on('SIGINT', () => process.exit(130))
    terminal.question(`${question} [Y/n] `, (answer) => {
      resolve(/^(y|yes|)$/i.test(answer.trim()))
      terminal.close()
    })
  })
}
