// Runs tools. The MCP server, the command line and the Node API all call through here.
import path from 'node:path'
import { CallHistory } from './call-history'
import type { Selection } from './catalog'
import { cancelled, codeOf, messageOf, ToolError, UsageError } from './errors'
import { defaultWorkspace, workspaceFromEnvironment } from './folders'
import {
  addon,
  construct,
  type NativeConnection,
  type NativeWorkspace,
  type Outcome,
  parserCommands,
  unwrap,
} from './native'
import type { Answer, Description, ScriptTool, ToolContext, ToolInfo } from './tool'
import { Toolbox } from './toolbox'
import { typescriptServer } from './typescript-server'

export const MIN_REPLY_CHARS = 500
/** How long closing waits for calls. A change that is still under way then is rolled back by the next server. */
const CLOSING_MS = 3000

export interface RuntimeOptions {
  roots?: string[]
  maxReplyChars?: number
  readOnly?: boolean
  /** For one call from the command line. */
  oneShot?: boolean
  /** For the Node API, whose replies no model reads. */
  isForScripts?: boolean
  blocked?: string[]
  index?: string
  /** What commands change is not recorded. */
  skipsRecording?: boolean
  /** `auto` or `off`. */
  languageServers?: string
  notesDir?: string
  /** Log each call to stderr. */
  logsCalls?: boolean
  /** Copy what commands print to stdout. */
  echoOutput?: boolean
}

export interface CallOptions {
  signal?: AbortSignal
  onProgress?: (message: string) => void
  wantsData?: boolean
  /** No client is waiting with a time-out. */
  hasNoDeadline?: boolean
  /** The client has said in which checkout the caller works. */
  isLocated?: boolean
}

export function coerce(tool: ToolInfo, input: unknown): Record<string, unknown> {
  return unwrap(addon().coerceArguments(tool.name, JSON.stringify(tool.inputSchema), serialise(input)))
}

function serialise(input: unknown): string {
  try {
    return JSON.stringify(input ?? {})
  } catch (error) {
    throw new UsageError(`The arguments are not JSON values: ${messageOf(error)}`)
  }
}

/** What all the clients of one server share. */
export class Runtime {
  readonly toolbox: Toolbox
  readonly history: CallHistory
  readonly #native: NativeWorkspace
  readonly #running = new Map<AbortController, Promise<unknown>>()
  #isClosed = false

  /** With no `selection`, it has every tool. */
  constructor(
    readonly options: RuntimeOptions,
    selection?: Selection,
  ) {
    const { maxReplyChars } = options
    if (maxReplyChars !== undefined && !(Number.isSafeInteger(maxReplyChars) && maxReplyChars >= MIN_REPLY_CHARS)) {
      throw new UsageError(`The reply limit must be a whole number, ${MIN_REPLY_CHARS} or more.`)
    }
    const reaper = [process.execPath, path.join(__dirname, 'reap.js')]
    const languageServers =
      options.languageServers ?? (process.env.MCP_FILES_LANGUAGE_SERVERS?.trim().toLowerCase() || 'auto')
    if (languageServers !== 'auto' && languageServers !== 'off')
      throw new UsageError(
        `--language-servers and MCP_FILES_LANGUAGE_SERVERS take auto or off, not '${languageServers}'.`,
      )
    const programs = { reaper, scripts: __dirname, parsers: parserCommands(), typescript: typescriptServer() }
    const settings = JSON.stringify({ ...options, ...programs, languageServers })
    this.#native = construct(() => new (addon().NativeWorkspace)(settings))
    this.toolbox = new Toolbox(selection ?? { tools: 'all,utils_debug', readOnly: options.readOnly }, () =>
      this.#native.configFolder(),
    )
    this.history = new CallHistory(options.logsCalls)
  }

  connect(cwd = workspaceFromEnvironment() ?? defaultWorkspace(), isOneCall = false): Connection {
    return new Connection(
      this,
      construct(() => this.#native.connect(cwd, isOneCall)),
    )
  }

  /** Starts and stops each language's server, to see which there are. */
  languageServers(): { language: string; server: string | null; install: string }[] {
    return unwrap(this.#native.languageServers())
  }

  /** Runs `work` with a signal that also fires when the runtime closes. */
  async track(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<Answer>): Promise<Answer> {
    if (this.#isClosed) throw new ToolError('UNAVAILABLE', 'This workspace is closed.')
    if (signal?.aborted) throw cancelled()
    const controller = new AbortController()
    const abort = (): void => controller.abort()
    signal?.addEventListener('abort', abort)
    try {
      const running = work(controller.signal)
      this.#running.set(controller, running)
      return await running
    } finally {
      this.#running.delete(controller)
      signal?.removeEventListener('abort', abort)
    }
  }

  /** Cancels what is running, and gives a change that has begun time to finish. Then ends every command. */
  async close(): Promise<void> {
    this.#isClosed = true
    for (const controller of this.#running.keys()) controller.abort()
    let timer: NodeJS.Timeout | undefined
    const timeUp = new Promise((resolve) => (timer = setTimeout(resolve, CLOSING_MS)))
    await Promise.race([Promise.allSettled(this.#running.values()), timeUp])
    clearTimeout(timer)
    await new Promise<void>((resolve) => this.#native.close(resolve))
  }
}

/** One client's view of a runtime. */
export class Connection {
  readonly description: Description

  constructor(
    private readonly runtime: Runtime,
    private readonly native: NativeConnection,
  ) {
    this.description = JSON.parse(native.describe())
  }

  resolvePath = (path: string): string => unwrap(this.native.resolvePath(path))

  /** The workspace's counterpart in the checkout that holds `folder`, if that is another one. */
  checkoutOf = (folder: string): string | undefined => this.native.checkoutOf(folder) ?? undefined

  /** For what the client calls by itself, which is no part of the log of calls. */
  callUnlisted(name: string, input: object): Promise<Answer> {
    return this.runtime.track(undefined, (signal) => this.#callNative(name, input, { signal, isLocated: true }))
  }

  call(name: string, input: unknown, options: CallOptions = {}): Promise<Answer> {
    const work = (signal: AbortSignal): Promise<Answer> => this.#dispatch(name, input, { ...options, signal })
    return this.runtime.history.record(name, input, this.runtime.track(options.signal, work))
  }

  #dispatch(name: string, input: unknown, options: CallOptions & { signal: AbortSignal }): Promise<Answer> {
    const script = this.runtime.toolbox.script(name)
    return script ? this.#callScript(script, input, options.signal) : this.#callNative(name, input, options)
  }

  async #callNative(name: string, input: unknown, { signal, onProgress, ...options }: CallOptions): Promise<Answer> {
    const settings = JSON.stringify({ ...options, wantsProgress: Boolean(onProgress) })
    const outcome = await new Promise<Outcome<Answer>>((resolve) => {
      const listener = (text: string): void => {
        const message: Outcome<Answer> | { progress: string } = JSON.parse(text)
        if ('progress' in message) return onProgress?.(message.progress)
        // Requests that are already waiting to be read were sent without knowing this reply.
        setImmediate(() => {
          call.answered()
          resolve(message)
        })
      }
      const call = construct(() => this.native.start(name, serialise(input), settings, listener))
      signal?.addEventListener('abort', () => call.cancel())
    })
    return unwrap(outcome)
  }

  async #callScript(tool: ScriptTool, input: unknown, signal: AbortSignal): Promise<Answer> {
    const { runtime, native, description } = this
    const { workspace, replyLimit } = description
    let config: Record<string, any> | undefined
    const context: ToolContext = {
      ...description,
      signal,
      options: { ...runtime.options, tools: runtime.toolbox.selection.tools },
      tools: runtime.toolbox,
      calls: runtime.history.calls,
      resolvePath: this.resolvePath,
      config: () => (config ??= unwrap<Record<string, any>>(native.config())),
      blockedCommands: () => unwrap(native.blockedCommands()),
      call: (name, input) => runtime.connect(workspace).#dispatch(name, input, { signal, wantsData: true }),
    }
    try {
      const answer = await tool.run(coerce(tool, input) as never, context)
      return { ...answer, text: addon().limitReply(answer.text, replyLimit) }
    } catch (error) {
      throw new ToolError(codeOf(error), addon().limitReply(messageOf(error), replyLimit))
    }
  }
}
