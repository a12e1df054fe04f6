// Our hooks in one client's settings, among the user's own.
import { spawnSync } from 'node:child_process'
import { isDeepStrictEqual } from 'node:util'
import { name } from '../../package.json'
import { childEnvironment } from '../child/environment'
import { ToolError } from '../errors'
import { HOOK_TOOL, type HookGroup } from '../hooks'
import { addon, unwrap } from '../native'
import { backUp, bytesOf, writeConfig } from './client-config'
import type { HookSettings } from './clients'
import { onPath } from './launch'

const SECTION = 'hooks'
const VERSION_TIMEOUT_MS = 10_000

function groupsOf(file: string, bytes: Buffer, event: string): HookGroup[] {
  const groups = unwrap<unknown>(addon().readSetting(file, bytes, SECTION, event)) ?? []
  if (!Array.isArray(groups)) throw new ToolError('UNSUPPORTED', `In ${file}, ${SECTION}.${event} is not a list.`)
  return groups
}

const isOurs = (hook: NonNullable<HookGroup['hooks']>[number]): boolean =>
  hook?.server === name && hook.tool === HOOK_TOOL
const hasOurs = (group: HookGroup): boolean => Array.isArray(group?.hooks) && group.hooks.some(isOurs)

/** A group to which the user has added a hook of their own stays, with that. */
function withoutOurs(group: HookGroup): HookGroup[] {
  if (!hasOurs(group)) return [group]
  const hooks = group.hooks?.filter((hook) => !isOurs(hook))
  return hooks?.length ? [{ ...group, hooks }] : []
}

export function hooksState({ file, wanted }: HookSettings): 'none' | 'current' | 'stale' {
  const found = Object.entries(wanted).map(([event, groups]) => ({
    groups,
    stored: groupsOf(file, bytesOf(file), event).filter(hasOurs),
  }))
  if (found.every(({ stored }) => !stored.length)) return 'none'
  return found.every(({ groups, stored }) => isDeepStrictEqual(groups, stored)) ? 'current' : 'stale'
}

/** The client's version, if it is too old for such hooks. It would then reject its whole settings file. */
export function outdatedVersion({ program, since }: HookSettings): string | undefined {
  const [found] = onPath(program)
  const options = { encoding: 'utf8', env: childEnvironment(), timeout: VERSION_TIMEOUT_MS } as const
  const version = found && /\d+\.\d+\.\d+/.exec(spawnSync(found, ['--version'], options).stdout)?.[0]
  return version && version.localeCompare(since, 'en', { numeric: true }) < 0 ? version : undefined
}

/** Puts ours in, or takes them out. Resolves to the backup, if there was a file. */
export async function writeHooks({ file, wanted }: HookSettings, areWanted: boolean): Promise<string | undefined> {
  let bytes = bytesOf(file)
  for (const [event, ours] of Object.entries(wanted)) {
    const old = groupsOf(file, bytes, event)
    const groups = [...old.flatMap(withoutOurs), ...(areWanted ? ours : [])]
    if (isDeepStrictEqual(old, groups)) continue
    bytes = Buffer.from(
      unwrap<string>(addon().withSetting(file, bytes, SECTION, event, JSON.stringify(groups.length ? groups : null))),
    )
  }
  const backup = backUp(file)
  await writeConfig(file, bytes.toString(), backup)
  return backup
}
