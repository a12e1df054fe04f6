// The agents of one client. They share its connection, and only its hooks say which one calls, and from where.
import { isFolder } from '../folders'
import { HOOK_TOOL } from '../hooks'
import type { Connection, Runtime } from '../runtime'

type Members = Record<string, unknown>

/** Of the announced calls, and of the agents. The oldest are forgotten. */
const MAX_REMEMBERED = 256

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '')

function remember<Value>(map: Map<string, Value>, key: string, value: Value): Value {
  map.delete(key)
  map.set(key, value)
  if (map.size > MAX_REMEMBERED) map.delete(map.keys().next().value ?? '')
  return value
}

export class Agents {
  readonly #connections = new Map<string, Connection>()
  /** By the id that the client gives a call of one of our tools. */
  readonly #announced = new Map<string, Connection>()
  /** Where each agent last was, if not in the workspace. */
  readonly #checkouts = new Map<string, string | undefined>()
  /** Codex names the main agent like any other. */
  #mainThread = ''

  constructor(
    private readonly runtime: Runtime,
    public main: Connection,
  ) {}

  /** Each agent has a connection of its own in each checkout, and so its own changes to undo. */
  #connection(agent: string, checkout = this.main.description.workspace): Connection {
    if (!agent && checkout === this.main.description.workspace) return this.main
    const key = JSON.stringify([agent, checkout])
    return remember(this.#connections, key, this.#connections.get(key) ?? this.runtime.connect(checkout))
  }

  #subagentIn(meta: Members): string {
    const thread = textOf(meta.threadId)
    this.#mainThread ||= thread
    return thread === this.#mainThread ? '' : thread
  }

  /** `isLocated` is true if a hook has said where the caller works. */
  caller(meta: Members = {}): { connection: Connection; isLocated: boolean } {
    const announced = this.#announced.get(textOf(meta['claudecode/toolUseId'] ?? meta.callId))
    return { connection: announced ?? this.#connection(this.#subagentIn(meta)), isLocated: announced !== undefined }
  }

  /** The reply to a hook. It never fails, since the client would show that to its user. */
  async hook(input: Members = {}, meta: Members = {}): Promise<string> {
    try {
      const [event, id, cwd, tool] = [textOf(input.event), textOf(input.id), textOf(input.cwd), textOf(input.tool)]
      const [agent, isOurTool] = [textOf(input.agent) || this.#subagentIn(meta), tool.startsWith('mcp__')]
      // Codex gives a command's own folder, and not its agent's. An agent whose worktree is gone is not in another.
      if ((isOurTool || !meta.threadId) && isFolder(cwd)) remember(this.#checkouts, agent, this.main.checkoutOf(cwd))
      const connection = this.#connection(agent, this.#checkouts.get(agent))
      if (isOurTool) return (remember(this.#announced, id, connection), '{}')
      const [command, path] = [textOf(input.command), textOf(input.path)].map((text) => text || undefined)
      const duration = input.duration ? Math.round(Number(input.duration)) : undefined
      const asked = { id, is_over: event !== 'PreToolUse', tool, cwd, command, path, duration_ms: duration }
      const { text } = await connection.callUnlisted(HOOK_TOOL, asked)
      return JSON.stringify(text ? { hookSpecificOutput: { hookEventName: event, additionalContext: text } } : {})
    } catch {
      return '{}'
    }
  }
}
