// Our entry in one client's config.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { name } from '../../package.json'
import { childEnvironment } from '../child/environment'
import { messageOf, ToolError } from '../errors'
import type { Launch } from '../mcp/client'
import { addon, unwrap } from '../native'
import { Runtime } from '../runtime'
import type { Client } from './clients'
import { onPath } from './launch'

const PROGRAM_TIMEOUT_MS = 30_000

/** It may hold more, which the user added. */
export type Entry = Partial<Launch> & Record<string, unknown>

export function bytesOf(file: string): Buffer {
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (stats && !stats.isFile()) throw new ToolError('UNSUPPORTED', `${file} is not a regular file.`)
  return stats ? fs.readFileSync(file) : Buffer.alloc(0)
}

const setting = ({ file, section }: Client, key: string): Entry | undefined =>
  unwrap<Entry | null>(addon().readSetting(file, bytesOf(file), section, key)) ?? undefined

/** In the usual shape, whatever the client's is. */
export function readEntry(client: Client): Entry | undefined {
  const stored = setting(client, name)
  if (!client.joinsCommand) return stored
  if (setting(client, 'servers')) {
    throw new ToolError(
      'UNSUPPORTED',
      `${client.file} has its servers under mcp.servers. Add ours with "opencode mcp add".`,
    )
  }
  if (!stored || !Array.isArray(stored.command)) return stored
  const { command: words, environment, ...rest } = stored
  const [command, ...args] = words as unknown as string[]
  return { ...rest, command, args, ...(environment ? { env: environment as Launch['env'] } : {}) }
}

function textWith({ file, section, joinsCommand }: Client, entry: Entry | undefined): string {
  const { command, args = [], env, ...rest } = entry ?? {}
  const stored = entry && joinsCommand ? { ...rest, command: [command, ...args], environment: env } : entry
  return unwrap(addon().withSetting(file, bytesOf(file), section, name, JSON.stringify(stored ?? null)))
}

/** With no entry, takes ours out. Resolves to the backup, if there was a file. */
export async function writeEntry(client: Client, entry: Entry | undefined): Promise<string | undefined> {
  const { file } = client
  const content = textWith(client, entry)
  const backup = backUp(file)
  const [program] = client.program ? onPath(client.program) : []
  if (!program || !throughProgram(program, client, entry)) await writeConfig(file, content, backup)
  return backup
}

/** The commit path keeps the encoding, line endings, mode and links. */
export async function writeConfig(file: string, content: string, backup: string | undefined): Promise<void> {
  const runtime = new Runtime({ oneShot: true })
  try {
    await runtime.connect('~').call('write_file', { path: file, content, mode: 'overwrite' })
  } catch (error) {
    if (backup && fs.readFileSync(backup).equals(bytesOf(file))) fs.rmSync(backup)
    throw new ToolError('IO', messageOf(error))
  } finally {
    await runtime.close()
  }
}

export function backUp(file: string): string | undefined {
  if (!fs.existsSync(file)) return undefined
  const backup = `${file}.${new Date().toISOString().replace(/\D/g, '')}.bak`
  // The copy gets the file's mode, so its secrets stay as private.
  fs.copyFileSync(file, backup, fs.constants.COPYFILE_EXCL)
  return backup
}

function throughProgram(program: string, client: Client, entry: Entry | undefined): boolean {
  const run = (...args: string[]): boolean =>
    spawnSync(program, ['mcp', ...args], { stdio: 'ignore', env: childEnvironment(), timeout: PROGRAM_TIMEOUT_MS })
      .status === 0
  if (readEntry(client) && !run('remove', '--scope', 'user', name)) return false
  if (entry && !run('add-json', '--scope', 'user', name, JSON.stringify(entry))) return false
  return readEntry(client)?.command === entry?.command
}
