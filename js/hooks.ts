// The hooks through which Claude Code and Codex tell the server of their own tools' calls. They start no process, and the
// client fills each `${…}` in as text.
import { name } from '../package.json'

/** It is in no list of tools. */
export const HOOK_TOOL = 'client_hook'
/** The first hook in a very large workspace reads all of it. */
const TIMEOUT_SECONDS = 45

export interface HookGroup {
  matcher?: string
  hooks?: { type?: string; tool?: string; [more: string]: unknown }[]
}
/** By event. */
export type Hooks = Record<string, HookGroup[]>

const field = (path: string): string => `\${${path}}`
const ORIGIN = { event: field('hook_event_name'), cwd: field('cwd') }
const CALL = { ...ORIGIN, id: field('tool_use_id'), tool: field('tool_name') }

const hook = (server: string, input: object): HookGroup => ({
  hooks: [{ type: 'mcp_tool', server, tool: HOOK_TOOL, input, timeout: TIMEOUT_SECONDS }],
})
const group = (server: string, matcher: string, input: object): HookGroup => ({
  matcher,
  ...hook(server, { ...CALL, ...input }),
})

/** A plug-in's server has a longer name. */
export function claudeCodeHooks(server = name): Hooks {
  const [own, agent] = ['Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit', field('agent_id')]
  const path = field('tool_input.file_path') + field('tool_input.notebook_path')
  const after = [group(server, own, { agent, duration: field('duration_ms') })]
  return {
    PreToolUse: [
      group(server, own, { agent, command: field('tool_input.command'), path }),
      group(server, `mcp__${server.replaceAll(':', '_')}__.*`, { agent }),
    ],
    PostToolUse: after,
    PostToolUseFailure: after,
    // A call that was refused has no hook after it.
    SubagentStop: [hook(server, { ...ORIGIN, agent })],
  }
}

/** Codex fails a hook that names a field which the call lacks. */
export function codexHooks(): Hooks {
  const own = '^(Bash|apply_patch)$'
  return {
    PreToolUse: [
      group(name, own, { command: field('tool_input.command') }),
      group(name, `^mcp__${name.replaceAll('-', '_')}__`, {}),
    ],
    PostToolUse: [group(name, own, {})],
  }
}
