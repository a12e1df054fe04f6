// Streamable HTTP at /mcp, for many clients at once.
import { once } from 'node:events'
import http, { type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { name, version } from '../../package.json'
import { type Flags, type Settings, settingsFrom } from '../cli/options'
import { messageOf, ToolError, UsageError } from '../errors'
import { warnOfMissingRoots } from '../folders'
import { errorMessage, idOf } from '../mcp/messages'
import { serve } from '../mcp/server'
import { Runtime } from '../runtime'
import { isLoopback, listenAddress, token, urlOf } from './address'
import { readMessage } from './body'
import { admit, implicitRoot, needsToken, Refusal } from './guard'
import { canTellCallers, isFromOwnUser } from './peer'
import { Sessions } from './sessions'

const MAX_CONNECTIONS = 2048
/** Longer than clients keep an idle connection, so that none sends on one that we are closing. */
const KEEP_ALIVE_MS = 120_000

export interface Status {
  name: string
  version: string
  pid: number
  uptime_seconds: number
  workspace: string
  roots: string[]
  needs_token: boolean
  sessions: number
  tools: string[]
}

async function confined(settings: Settings): Promise<Runtime> {
  const selection: Settings = { ...settings, allows: (tool) => Boolean(token()) || !needsToken(tool) }
  const runtime = new Runtime(settings.runtime, selection)
  const { description } = runtime.connect(settings.cwd)
  if (token() || description.roots.length) return runtime
  await runtime.close()
  return new Runtime({ ...settings.runtime, roots: [implicitRoot(description)] }, selection)
}

export async function serveHttp(flags: Flags): Promise<number> {
  const [settings, { host, port }, secret] = [settingsFrom(flags), listenAddress(flags), token()]
  if (!isLoopback(host) && !secret)
    throw new UsageError(`--host ${host} is beyond loopback, and needs MCP_FILES_TOKEN.`)
  const runtime = await confined(settings)
  await runtime.toolbox.open()
  const { description } = runtime.connect(settings.cwd)
  const { workspace, roots } = description
  warnOfMissingRoots(roots)

  const sessions = new Sessions((transport, isOneCall) =>
    serve(transport, { runtime, connection: runtime.connect(workspace, isOneCall), followsRoots: false }),
  )
  const status = (): Status => ({
    name,
    version,
    pid: process.pid,
    uptime_seconds: Math.round(process.uptime()),
    workspace,
    roots,
    needs_token: Boolean(secret),
    sessions: sessions.size,
    tools: runtime.toolbox.offered().map((tool) => tool.name),
  })

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    let body
    try {
      admit(request, host, secret)
      if (!secret && !(await isFromOwnUser(request.socket))) {
        throw new Refusal(403, 'With no MCP_FILES_TOKEN, this server serves only the user who started it.')
      }
      const path = request.url?.replace(/\/?(\?.*)?$/, '')
      if (path === '/status' && request.method === 'GET') return answer(response, 200, status())
      if (path !== '/mcp') throw new Refusal(404, 'MCP is served at /mcp.')
      if (!/^(GET|POST|DELETE)$/.test(request.method ?? '')) throw new Refusal(405, 'Use GET, POST or DELETE.')
      if (request.method === 'POST') body = await readMessage(request)
      await sessions.handle(request, response, body)
    } catch (error) {
      const { status, code, message } = error instanceof Refusal ? error : new Refusal(500, messageOf(error), -32603)
      request.resume()
      if (response.headersSent) response.destroy()
      else answer(response, status, errorMessage(idOf(body), code, message))
    }
  }

  const server = http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, route)
  server.maxConnections = MAX_CONNECTIONS
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const inUse = `Port ${port} is in use. Choose another with --port; "${name} status --port ${port}" tells if it is ours.`
    throw new ToolError(
      'UNAVAILABLE',
      error.code === 'EADDRINUSE' ? inUse : `Cannot listen on ${host}:${port}: ${error.message}`,
    )
  })
  const address = server.address() as AddressInfo
  if (!secret && !(await canTellCallers(address.port))) {
    server.close()
    await runtime.close()
    throw new UsageError('This system does not tell which user is calling, so --http needs MCP_FILES_TOKEN.')
  }
  console.error(`Serving MCP at ${urlOf(host, address.port)}, in ${workspace}`)
  if (!secret) {
    console.error(
      `With no MCP_FILES_TOKEN, only you are served, paths are confined to ${roots.join(', ')}, and no tool that runs code is served.`,
    )
  }

  await Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)))
  server.close()
  await runtime.close()
  process.exit(0)
}

function answer(response: ServerResponse, status: number, body: object): void {
  const headers = { 401: { 'www-authenticate': 'Bearer' }, 405: { allow: 'GET, POST, DELETE' } }[status]
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}
