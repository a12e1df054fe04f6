// The MCP clients that `setup` knows, and where each keeps its user's servers.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { CLIENT_NAMES } from '../cli/commands'
import { UsageError } from '../errors'
import { isFolder } from '../folders'
import { claudeCodeHooks, codexHooks, type Hooks } from '../hooks'

export interface HookSettings {
  file: string
  wanted: Hooks
  /** The client's program, and its first version that is known to run them. */
  program: string
  since: string
  /** The setting that turns all hooks off. */
  offSwitch: { file: string; pattern: RegExp }
  /** What the user has still to do. */
  advice?: string
}

export interface Client {
  label: string
  file: string
  /** The key that holds the servers. */
  section: string
  /** What its entries need beyond the command. */
  more?: { type?: string; tools?: string[]; omit_tools_from?: string[] }
  hooks?: HookSettings
  /** A folder that shows it to be installed, if that is not the config's own. */
  folder?: string
  /** The names in that folder that another product makes too, and so show nothing. */
  shared?: RegExp
  /** Its entries hold the command and arguments as one list, and `environment` for `env`. */
  joinsCommand?: boolean
  /** Its own program, which changes the config safely while it is running. */
  program?: string
}

type Name = (typeof CLIENT_NAMES)[number]

function known(): Record<Name, Client> {
  const { env, platform } = process
  const home = os.homedir()
  const dotConfig = env.XDG_CONFIG_HOME || path.join(home, '.config')
  const roaming = env.APPDATA || path.join(home, 'AppData', 'Roaming')
  const isWindows = platform === 'win32'
  const apps = isWindows
    ? roaming
    : platform === 'darwin'
      ? path.join(home, 'Library', 'Application Support')
      : dotConfig
  const at = (label: string, section: string, ...parts: string[]): Client => ({
    label,
    section,
    file: path.join(...parts),
  })
  const opencode = ['opencode.jsonc', 'opencode.json'].map((name) => path.join(dotConfig, 'opencode', name))
  const cline = ['settings', 'cline_mcp_settings.json']
  const [claude, codex] = [
    env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'),
    env.CODEX_HOME || path.join(home, '.codex'),
  ]
  const typed = { more: { type: 'stdio' } }
  return {
    'claude-desktop': at('Claude Desktop', 'mcpServers', storeBuild() ?? apps, 'Claude', 'claude_desktop_config.json'),
    'claude-code': {
      ...at('Claude Code', 'mcpServers', env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
      ...typed,
      folder: claude,
      program: 'claude',
      hooks: {
        file: path.join(claude, 'settings.json'),
        wanted: claudeCodeHooks(),
        program: 'claude',
        since: '2.1.118',
        offSwitch: { file: path.join(claude, 'settings.json'), pattern: /"disableAllHooks"\s*:\s*true/ },
      },
    },
    cursor: at('Cursor', 'mcpServers', home, '.cursor', 'mcp.json'),
    vscode: { ...at('VS Code', 'servers', apps, 'Code', 'User', 'mcp.json'), ...typed },
    windsurf: at('Windsurf', 'mcpServers', home, '.codeium', 'windsurf', 'mcp_config.json'),
    codex: {
      ...at('Codex', 'mcp_servers', codex, 'config.toml'),
      // Otherwise its model is not even shown their names.
      more: { omit_tools_from: ['deferred'] },
      hooks: {
        file: path.join(codex, 'hooks.json'),
        wanted: codexHooks(),
        program: 'codex',
        since: '0.177.0',
        offSwitch: { file: path.join(codex, 'config.toml'), pattern: /^(features\.)?hooks *= *false/m },
        advice: 'Codex runs them once you have trusted them with /hooks.',
      },
    },
    gemini: {
      ...at('Gemini CLI', 'mcpServers', env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'),
      shared: /^(config|antigravity.*|GEMINI\.md|\.DS_Store)$/,
    },
    zed: at(
      'Zed',
      'context_servers',
      isWindows ? path.join(roaming, 'Zed') : path.join(dotConfig, 'zed'),
      'settings.json',
    ),
    copilot: {
      ...at('Copilot CLI', 'mcpServers', env.COPILOT_HOME || path.join(home, '.copilot'), 'mcp-config.json'),
      more: { type: 'stdio', tools: ['*'] },
    },
    antigravity: at('Antigravity', 'mcpServers', home, '.gemini', 'config', 'mcp_config.json'),
    devin: at('Devin Desktop', 'mcpServers', isWindows ? roaming : dotConfig, 'devin', 'mcp_config.json'),
    opencode: {
      ...at('opencode', 'mcp', opencode.find((file) => fs.existsSync(file)) ?? opencode[1]!),
      more: { type: 'local' },
      joinsCommand: true,
    },
    cline: at('Cline', 'mcpServers', env.CLINE_DIR || path.join(home, '.cline'), 'data', ...cline),
    'cline-vscode': at(
      'Cline in VS Code',
      'mcpServers',
      apps,
      'Code/User/globalStorage/saoudrizwan.claude-dev',
      ...cline,
    ),
  }
}

/** Windows gives the Store's Claude Desktop an AppData of its own. */
function storeBuild(): string | undefined {
  const packages = path.join(process.env.LOCALAPPDATA ?? '', 'Packages')
  if (process.platform !== 'win32' || !isFolder(packages)) return undefined
  return fs
    .readdirSync(packages)
    .filter((name) => name.startsWith('Claude_'))
    .map((name) => path.join(packages, name, 'LocalCache', 'Roaming'))
    .find((folder) => isFolder(path.join(folder, 'Claude')))
}

function isInstalled({ file, folder = path.dirname(file), shared }: Client): boolean {
  if (fs.existsSync(file)) return true
  return isFolder(folder) && (!shared || fs.readdirSync(folder).some((name) => !shared.test(name)))
}

export const installedClients = (): Client[] => Object.values(known()).filter(isInstalled)

/** By its name or its label, however that is spaced. */
export function clientNamed(typed: string): Client {
  const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '')
  const found = Object.entries(known()).find(([name, { label }]) => [name, label].map(plain).includes(plain(typed)))
  if (!found) throw new UsageError(`Unknown client '${typed}'. Use ${CLIENT_NAMES.join(', ')}.`)
  return found[1]
}
