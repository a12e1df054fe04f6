// Loads the addon, on first use. Its interface is src/node.rs.
import fs from 'node:fs'
import path from 'node:path'
import { version } from '../package.json'
import { messageOf, ToolError } from './errors'
import platforms from './platforms.json'

export interface NativeCall {
  cancel(): void
  answered(): void
}

export interface NativeConnection {
  describe(): string
  config(): string
  blockedCommands(): string
  resolvePath(path: string): string
  checkoutOf(folder: string): string | null
  start(name: string, input: string, options: string, listener: (message: string) => void): NativeCall
}

export interface NativeWorkspace {
  connect(cwd: string, isOneCall: boolean): NativeConnection
  configFolder(): string
  languageServers(): string
  close(listener: () => void): void
}

interface Addon {
  NativeWorkspace: new (options: string) => NativeWorkspace
  catalog(withOutputs: boolean): string
  coerceArguments(tool: string, schema: string, input: string): string
  counterpart(name: string, input: string): string
  commandKind(): string
  loadCompiled(name: string): Buffer | null
  storeCompiled(name: string, code: Buffer): void
  limitReply(text: string, limit: number): string
  readSetting(file: string, bytes: Buffer, section: string, name: string): string
  withSetting(file: string, bytes: Buffer, section: string, name: string, entry: string): string
  withheldVariables(): string[]
  maskSecrets(text: string, file?: string): string
  isCredentialFile(path: string): boolean
  serveParser(): never
  reap(words: string[]): void
  resolveModule(importer: string, specifier: string): string | null
  transpile(path: string, source: Buffer): string
}

export type Outcome<Value> = { ok: Value } | { error: { code: string; message: string } }

let loaded: { exports: Addon; file: string } | undefined

export const addon = (): Addon => (loaded ??= load()).exports

/** The commands that start a parser helper: the small program beside the addon, or else Node. */
export function parserCommands(): string[][] {
  const { file } = (loaded ??= load())
  const program = path.join(path.dirname(file), `mcp-files-parser${process.platform === 'win32' ? '.exe' : ''}`)
  return [
    [program, file],
    [process.execPath, path.join(__dirname, 'parser-helper.js')],
  ]
}

export function unwrap<Value>(outcome: string | Outcome<Value>): Value {
  const parsed: Outcome<Value> = typeof outcome === 'string' ? JSON.parse(outcome) : outcome
  if ('error' in parsed) throw new ToolError(parsed.error.code, parsed.error.message)
  return parsed.ok
}

/** Runs a native constructor, which throws an error with one of our codes. */
export function construct<Value>(create: () => Value): Value {
  try {
    return create()
  } catch (error) {
    const { code } = error as { code?: string }
    // napi's own codes, as for a panic, are not in capitals.
    throw code && code === code.toUpperCase() ? new ToolError(code, messageOf(error)) : error
  }
}

/** This machine's name among the platform packages. */
export function platformName(): string {
  const base = `${process.platform}-${process.arch}`
  if (process.platform === 'win32') return `${base}-msvc`
  return process.platform === 'linux' ? `${base}-${usesMusl() ? 'musl' : 'gnu'}` : base
}

function usesMusl(): boolean {
  try {
    return fs.readFileSync('/proc/self/maps', 'latin1').includes('ld-musl')
  } catch {
    return fs.existsSync('/etc/alpine-release')
  }
}

function load(): { exports: Addon; file: string } {
  // Clients start a server with few variables. Without this one, neither the addon nor a command finds a program by its name.
  if (process.platform === 'win32') process.env.PATHEXT ||= '.COM;.EXE;.BAT;.CMD;.VBS;.VBE;.JS;.JSE;.WSF;.WSH;.MSC'
  const platform = platformName()
  const packageName = `mcp-files-rs-${platform}`
  const builtHere = path.join(__dirname, 'addon.node')
  const isBuiltHere = fs.existsSync(builtHere)
  try {
    const file = isBuiltHere ? builtHere : require.resolve(packageName)
    return { exports: require(file), file }
  } catch (error) {
    const fix = isBuiltHere
      ? 'Build it again on this machine with "npm run build".'
      : platform in platforms
        ? `Install again with optional dependencies (no --omit=optional), or run "npm install ${packageName}@${version}". ` +
          'Under npx, delete the _npx folder in the npm cache first.'
        : 'There is no binary for this platform. Build one from a checkout with "npm run build", which needs Rust.'
    const from = isBuiltHere ? builtHere : `the package ${packageName}`
    const isMissing = (error as { code?: string }).code === 'MODULE_NOT_FOUND'
    const cause = isMissing ? `Cannot find module '${packageName}'` : messageOf(error)
    throw new ToolError(
      'UNAVAILABLE',
      `Cannot load the binary for ${platform} from ${from}.\nCause: ${cause}\nFix: ${fix}`,
    )
  }
}
