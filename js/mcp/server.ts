// The MCP server for one client. Nothing outside this folder imports the SDK.
import { fileURLToPath } from 'node:url'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  RootsListChangedNotificationSchema,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js'
import { name, version } from '../../package.json'
import { codeOf, messageOf } from '../errors'
import { isFolder } from '../folders'
import { HOOK_TOOL } from '../hooks'
import { addon, unwrap } from '../native'
import type { Connection, Runtime } from '../runtime'
import { type Answer, isReadOnly, type ToolInfo } from '../tool'
import { Agents } from './agents'
import { instructionsFor } from './instructions'
import { DATA_KEY, type Transport } from './messages'
import { SdkGaps } from './sdk-gaps'

/** Calls wait this long for the client's roots. A later answer still counts from then on. */
const ROOTS_WAIT_MS = 3000
const HEARTBEAT_MS = 1000
/** Of any other tool, Claude Code shows its model only the name. */
const LOADED_AT_ONCE = { 'anthropic/alwaysLoad': true }

export interface ServerOptions {
  runtime: Runtime
  connection: Connection
  /** Whether the client's first root becomes the workspace. */
  followsRoots: boolean
}

export async function serve(transport: Transport, { runtime, connection, followsRoots }: ServerOptions): Promise<void> {
  const { toolbox } = runtime
  const [gaps, agents] = [new SdkGaps(), new Agents(runtime, connection)]
  const isOffered = (name: string): boolean => toolbox.offered().some((tool) => tool.name === name)
  const instructions = instructionsFor(toolbox.offered().map((tool) => tool.name))
  const server = new Server({ name, version }, { capabilities: { tools: { listChanged: true } }, instructions })
  // oxlint-disable-next-line unicorn/prefer-add-event-listener -- a server has no other way
  server.onclose = toolbox.onChange(() => void server.sendToolListChanged().catch(() => {}))
  // Calls queue on this promise, and so start in the order in which they arrived.
  let rootsKnown: Promise<unknown> = Promise.resolve()

  const adoptRoots = async (): Promise<void> => {
    const { roots } = await server.listRoots()
    const folder = roots.map(({ uri }) => folderOf(uri)).find((folder) => folder && isAllowed(connection, folder))
    const next = folder ? runtime.connect(folder) : agents.main
    if (next.description.workspace !== agents.main.description.workspace) agents.main = next
  }
  const followRoots = (): void => {
    if (!followsRoots || !server.getClientCapabilities()?.roots) return
    const patience = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, ROOTS_WAIT_MS).unref())
    rootsKnown = rootsKnown.then(() => Promise.race([adoptRoots().catch(() => {}), patience()]))
  }
  server.oninitialized = followRoots
  server.setNotificationHandler(RootsListChangedNotificationSchema, followRoots)

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolbox.offered().map(describe) }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { sendNotification } = extra
    const signal = extra.requestId ? extra.signal : gaps.signalForFalsyId()
    if (params.name === HOOK_TOOL)
      return result({ text: await rootsKnown.then(() => agents.hook(params.arguments, params._meta)) })
    if (!isOffered(params.name)) {
      const sent = JSON.stringify(params.arguments ?? {})
      const ours = unwrap<{ tool: string; advice: string } | null>(addon().counterpart(params.name, sent))
      // A model sees a tool's error, but not always the protocol's.
      if (ours && isOffered(ours.tool)) return { ...result({ text: ours.advice }), isError: true }
      throw new McpError(ErrorCode.InvalidParams, `Unknown tool, or one that is turned off: ${params.name}`)
    }
    const progressToken = params._meta?.progressToken
    let progress = 0
    const onProgress = (message?: string): void => {
      if (progressToken === undefined) return
      heartbeat?.refresh()
      sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message },
      }).catch(() => {})
    }
    const heartbeat = progressToken === undefined ? undefined : setInterval(onProgress, HEARTBEAT_MS)
    const wantsData = params._meta?.[DATA_KEY] === true
    const withData = (data: unknown): object => (wantsData ? { _meta: { [DATA_KEY]: data } } : {})
    try {
      await rootsKnown
      const { connection: caller, isLocated } = agents.caller(params._meta)
      const options = { signal, wantsData, isLocated, onProgress: heartbeat && onProgress }
      const answer = await caller.call(params.name, params.arguments, options)
      return { ...result(answer), ...withData(answer.data) }
    } catch (error) {
      return { ...result({ text: messageOf(error) }), isError: true, ...withData({ code: codeOf(error) }) }
    } finally {
      clearInterval(heartbeat)
    }
  })
  await server.connect(transport)
  gaps.cover(transport)
}

function describe(tool: ToolInfo): Tool {
  const { name, inputSchema, effect } = tool
  const description =
    name === 'execute_command'
      ? tool.description.replace('a shell command', `a ${addon().commandKind()}`)
      : tool.description
  const annotations = {
    readOnlyHint: isReadOnly(tool),
    // The protocol gives these two no meaning for a tool that only reads, and takes the second to be false.
    ...(!isReadOnly(tool) && {
      destructiveHint: effect === 'change' || effect === 'run' || effect === 'stop',
      ...(effect === 'add' && { idempotentHint: true }),
    }),
    openWorldHint: effect === 'run' || effect === 'ask',
  }
  return {
    name,
    description,
    inputSchema: inputSchema as Tool['inputSchema'],
    annotations,
    ...(tool.isCore && { _meta: LOADED_AT_ONCE }),
  }
}

function result({ text, images = [] }: Answer): CallToolResult {
  const blocks = images.map(({ mimeType, base64 }) => ({ type: 'image' as const, mimeType, data: base64 }))
  return { content: [{ type: 'text', text }, ...blocks] }
}

function folderOf(uri: string): string | undefined {
  try {
    return [fileURLToPath(uri)].find(isFolder)
  } catch {
    return undefined
  }
}

/** A client's root never widens or displaces `--root`. */
function isAllowed(connection: Connection, folder: string): boolean {
  try {
    connection.resolvePath(folder)
    return true
  } catch {
    return false
  }
}
