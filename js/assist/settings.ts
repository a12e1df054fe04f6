// The user's endpoints and keys: from the environment, else from `assist` in config.json.
import path from 'node:path'
import { ToolError } from '../errors'
import { addon } from '../native'
import type { ToolContext } from '../tool'

const VARIABLES = {
  modelUrl: 'MCP_FILES_MODEL_URL',
  modelKey: 'MCP_FILES_MODEL_KEY',
  model: 'MCP_FILES_MODEL',
  search: 'MCP_FILES_SEARCH',
  searchUrl: 'MCP_FILES_SEARCH_URL',
  searchKey: 'MCP_FILES_SEARCH_KEY',
  timeoutMs: 'MCP_FILES_ASSIST_TIMEOUT_MS',
}
/** Local servers take any key, and hiding one such as `none` would garble every reply. */
const MIN_SECRET_CHARS = 6

export type Setting = keyof typeof VARIABLES

const SETTINGS = Object.keys(VARIABLES) as Setting[]

const isSecret = (name: Setting): boolean => addon().withheldVariables().includes(VARIABLES[name])

export const setting = (name: Setting, context: ToolContext): string =>
  process.env[VARIABLES[name]]?.trim() || String(context.config().assist?.[name] ?? '').trim()

export const placeOf = (name: Setting, { configFolder }: ToolContext): string =>
  `${VARIABLES[name]} (or assist.${name} in ${path.join(configFolder, 'config.json')})`

export const unset = (name: Setting, what: string, context: ToolContext): ToolError =>
  new ToolError('UNAVAILABLE', `Not configured: set ${placeOf(name, context)} to ${what}.`)

export const describeSettings = (context: ToolContext): string[] =>
  SETTINGS.flatMap((name) => {
    const value = setting(name, context)
    return value ? `${name}=${isSecret(name) ? '(set)' : value}` : []
  })

/** Hides the server's own keys. Services quote a bad key back, and a user's file may hold one. */
export function redactor(context: ToolContext): (text: string) => string {
  const values = [
    ...addon()
      .withheldVariables()
      .map((name) => process.env[name] ?? ''),
    ...SETTINGS.filter(isSecret).map((name) => setting(name, context)),
  ]
  const secrets = values
    .flatMap((value) => {
      const url = /^https?:/i.test(value) && URL.canParse(value) ? new URL(value) : undefined
      return url ? [value, url.host, url.password, ...url.searchParams.values()] : value
    })
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .toSorted((left, right) => right.length - left.length)
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '(hidden)'), text)
}
