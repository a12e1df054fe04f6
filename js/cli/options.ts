// The options that every command takes. The parser and the help both read this table.
import type { Selection } from '../catalog'
import { UsageError } from '../errors'
import type { RuntimeOptions } from '../runtime'
import { isDebugging, type Schema } from '../tool'

export const SERVER_OPTIONS = {
  cwd: { type: 'string', description: 'The workspace, against which relative paths resolve' },
  root: {
    type: 'array',
    description: 'Confine every path to this folder; repeat for several. Commands are not confined',
  },
  tools: {
    type: 'string',
    description: 'Tools and toolsets to serve, such as default,notes,-kill_process; or all, core or lean',
  },
  'read-only': { type: 'boolean', description: 'Keep only the tools that change and run nothing' },
  block: { type: 'array', description: 'Refuse this command, in a way that no tool can lift; repeat for several' },
  'notes-dir': { type: 'string', description: 'The folder for notes, relative to the workspace (default notes)' },
  'max-reply-chars': { type: 'integer', description: 'The reply limit (default 20000)' },
  index: {
    type: 'string',
    enum: ['watch', 'poll', 'off'],
    description: 'How the index learns of changes (default watch)',
  },
  'record-commands': {
    type: 'string',
    enum: ['on', 'off'],
    description: 'Whether what commands change in the workspace can be undone (default on)',
  },
  'language-servers': {
    type: 'string',
    enum: ['auto', 'off'],
    description: 'Whether to start language servers (default auto); or set MCP_FILES_LANGUAGE_SERVERS',
  },
} satisfies Record<string, Schema>

export const OPTIONS = {
  ...SERVER_OPTIONS,
  http: { type: 'boolean', description: 'Serve Streamable HTTP at /mcp; or set TRANSPORT=http' },
  port: { type: 'integer', description: 'Its port; or set PORT (default 4657)' },
  host: { type: 'string', description: 'Its address (default 127.0.0.1). Beyond loopback it needs MCP_FILES_TOKEN' },
  url: { type: 'string', description: 'Send the call to this running HTTP server' },
  json: { type: 'boolean', description: "Print a tool's structured result" },
  help: { type: 'boolean', description: 'Show this help, or a tool’s' },
  version: { type: 'boolean', description: 'Show the version' },
} satisfies Record<string, Schema>

export type Flags = Partial<Record<keyof typeof OPTIONS, string[]>>

export interface Settings extends Selection {
  cwd?: string
  runtime: RuntimeOptions
}

export const isOn = (values: string[] | undefined): boolean => values !== undefined && values.at(-1) !== 'false'

export function wantsHttp(flags: Flags): boolean {
  const isHttp = flags.http ? isOn(flags.http) : process.env.TRANSPORT?.trim().toLowerCase() === 'http'
  if (!isHttp && (flags.port || flags.host)) throw new UsageError('--port and --host need --http.')
  return isHttp
}

export function settingsFrom(flags: Flags): Settings {
  const limit = flags['max-reply-chars']?.at(-1)
  return {
    cwd: flags.cwd?.at(-1),
    tools: flags.tools?.join(','),
    readOnly: isOn(flags['read-only']),
    runtime: {
      readOnly: isOn(flags['read-only']),
      roots: flags.root,
      notesDir: flags['notes-dir']?.at(-1),
      logsCalls: isDebugging(),
      index: flags.index?.at(-1),
      skipsRecording: flags['record-commands']?.at(-1) === 'off',
      languageServers: flags['language-servers']?.at(-1),
      blocked: flags.block?.flatMap((list) => list.split(',')),
      maxReplyChars: limit === undefined ? undefined : Number(limit),
    },
  }
}
