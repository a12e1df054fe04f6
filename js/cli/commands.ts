// The commands that are not tools, and how any word on the command line becomes one or the other.
import { catalog } from '../catalog'
import { UsageError } from '../errors'
import { Runtime } from '../runtime'
import type { Schema, ToolInfo } from '../tool'
import { type CommandLine, parseCommandLine } from './arguments'

export const SHORT_FORMS: Record<string, string> = {
  body: 'symbol_body',
  refs: 'find_references',
  replace_text: 'search_replace',
}

export const CLIENT_NAMES = [
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'windsurf',
  'codex',
  'gemini',
  'zed',
  'copilot',
  'antigravity',
  'devin',
  'opencode',
  'cline',
  'cline-vscode',
] as const

export interface Command {
  summary: string
  flags: Record<string, Schema>
}

export const COMMANDS = new Map<string, Command>([
  [
    'setup',
    {
      summary: "Add this server, with any server options given, to each installed client's config",
      flags: {
        client: { type: 'array', description: `Only this one, found or not: ${CLIENT_NAMES.join(', ')}` },
        'dry-run': { type: 'boolean', description: 'Show what would change' },
        hooks: {
          type: 'boolean',
          description: 'Add hooks to Claude Code and Codex (default). --no-hooks takes ours out',
        },
        remove: { type: 'boolean', description: 'Take the entry and the hooks out' },
        yes: { type: 'boolean', description: 'Do not ask first' },
      },
    },
  ],
  ['doctor', { summary: "Check Node, the binary, each client's entry and hooks, and a real handshake", flags: {} }],
  ['status', { summary: 'Describe the HTTP server at --url or --port', flags: {} }],
])

const named = (command: string, tools: ToolInfo[]): ToolInfo | undefined => {
  const name = Object.hasOwn(SHORT_FORMS, command) ? SHORT_FORMS[command] : command.replaceAll('-', '_')
  return tools.find((tool) => tool.name === name)
}

/** Plug-ins run code as they load, so they are tried only for a command that nothing else explains. */
async function findTool(command: string, readOnly: boolean): Promise<ToolInfo> {
  const builtIn = named(command, catalog())
  if (builtIn) return builtIn
  const { toolbox } = new Runtime({ oneShot: true, readOnly: true }, { tools: 'all', readOnly })
  await toolbox.ready()
  const plugin = named(command, toolbox.all())
  if (!plugin) throw new UsageError([`Unknown command '${command}'.`, ...toolbox.problems].join('\n'))
  return plugin
}

export async function readCommandLine(words: string[]): Promise<{ line: CommandLine; tool?: ToolInfo }> {
  let tool: ToolInfo | undefined
  const line = await parseCommandLine(words, async (command) => {
    if (!COMMANDS.has(command)) tool = await findTool(command, words.includes('--read-only'))
    return COMMANDS.get(command)?.flags ?? tool?.inputSchema.properties ?? {}
  })
  return { line, tool }
}
