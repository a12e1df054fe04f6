// What a tool looks like from JavaScript, whichever side it is written on.

export interface Schema {
  type: 'object' | 'string' | 'integer' | 'number' | 'boolean' | 'array'
  description?: string
  enum?: string[]
  items?: Schema
  properties?: Record<string, Schema>
  required?: string[]
}

/** `Effect` in src/tools/definition.rs, and `ask`, which only puts a question to a service outside. */
export type Effect = 'read' | 'add' | 'change' | 'run' | 'stop' | 'notify' | 'ask'

export interface ToolInfo {
  name: string
  toolset: string
  effect: Effect
  description: string
  inputSchema: Schema
  outputSchema?: Schema | null
  /** It is in `--tools lean`. */
  isLean?: boolean
  /** It is in `--tools core`, and Claude Code is asked to load it at once. */
  isCore?: boolean
}

export interface Answer {
  text: string
  data?: object | null
  images?: { mimeType: string; base64: string }[]
}

export interface Description {
  workspace: string
  roots: string[]
  replyLimit: number
  home: string
  configFolder: string
  stateFolder: string
}

export interface RecordedCall {
  time: string
  tool: string
  /** As JSON, shortened. */
  arguments: string
  milliseconds: number
  /** The error, or the end of a failed command's output. */
  failure?: string
}

export interface ToolSource {
  all(): ToolInfo[]
  offered(): ToolInfo[]
  /** Why each broken plug-in is left out. */
  readonly problems: string[]
  /** Loads the plug-ins unless that is done, or they are off. */
  ready(): Promise<void>
  reload(signal: AbortSignal): Promise<ToolInfo[]>
}

export interface ToolContext extends Description {
  signal: AbortSignal
  /** The server's options. */
  options: { tools?: string; readOnly?: boolean; notesDir?: string }
  tools: ToolSource
  /** Oldest first. */
  calls: readonly RecordedCall[]
  /** The real path, or an error if it is outside `--root`. */
  resolvePath(path: string): string
  /** Read once for each call. */
  config(): Record<string, any>
  blockedCommands(): string[]
  /** Calls a tool whose reply the client will not see. */
  call(name: string, input: object): Promise<Answer>
}

/** A tool that needs Node. Its input has already been checked against its schema. */
export interface ScriptTool<Input = never> extends ToolInfo {
  run(input: Input, context: ToolContext): Promise<Answer>
}

export const isReadOnly = ({ effect }: ToolInfo): boolean => effect === 'read' || effect === 'ask'

export const toolsetsOf = (tools: ToolInfo[]): string[] => [...new Set(tools.map((tool) => tool.toolset))]

export const isDebugging = (): boolean => /^(true|1)$/i.test(process.env.DEBUG ?? '')

/** An object's schema, in which a name that ends with `?` is optional. */
export function objectOf(members: Record<string, Schema | Schema['type']>): Schema {
  const properties = Object.entries(members).map(([name, type]) => [
    name.replace('?', ''),
    typeof type === 'string' ? { type } : type,
  ])
  const required = Object.keys(members).filter((name) => !name.endsWith('?'))
  return { type: 'object', properties: Object.fromEntries(properties), ...(required.length && { required }) }
}

export const listOf = (items: Schema | Schema['type']): Schema => ({
  type: 'array',
  items: typeof items === 'string' ? { type: items } : items,
})

export const shorten = (text: string, limit: number): string =>
  text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…` : text

export const summaryOf = ({ description }: ToolInfo): string =>
  description.split(/\. |: | \(|; /)[0]?.replace(/\.$/, '') ?? ''

export const parameters = ({ inputSchema }: ToolInfo): { name: string; schema: Schema; isRequired: boolean }[] =>
  Object.entries(inputSchema.properties ?? {}).map(([name, schema]) => ({
    name,
    schema,
    isRequired: inputSchema.required?.includes(name) ?? false,
  }))

export const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())

/** An answer as `--json` and the Node API give it. */
export const structured = ({ data, images, text }: Answer): object => ({
  ...data,
  ...(images?.length && { images }),
  text,
})
