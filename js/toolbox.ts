// The live registry of one runtime: the built-in tools, and the plug-ins as they were last loaded.
import path from 'node:path'
import { catalog, checkSelection, SCRIPT_TOOLS, type Selection, selectTools, unknownName } from './catalog'
import { cancelled } from './errors'
import { HOOK_TOOL } from './hooks'
import { loadPlugins, type Plugin } from './plugins/load'
import { reloadTools } from './system/registry'
import type { ScriptTool, ToolInfo, ToolSource } from './tool'

/** Words that already mean something to the command line or to `--tools`. */
const RESERVED = [
  'setup',
  'doctor',
  'status',
  'body',
  'refs',
  'replace_text',
  'all',
  'default',
  'core',
  'lean',
  HOOK_TOOL,
]

export class Toolbox implements ToolSource {
  problems: string[] = []
  #builtIn?: ToolInfo[]
  #offered?: ToolInfo[]
  #plugins: Plugin[] = []
  #loading?: Promise<unknown>
  readonly #listeners = new Set<() => void>()

  constructor(
    readonly selection: Selection,
    private readonly configFolder: () => string,
  ) {}

  get builtIn(): ToolInfo[] {
    return (this.#builtIn ??= catalog())
  }

  all(): ToolInfo[] {
    return [...this.builtIn, ...this.#plugins]
  }

  offered(): ToolInfo[] {
    return (this.#offered ??= selectTools(this.all(), this.selection))
  }

  script(name: string): ScriptTool | undefined {
    return [...SCRIPT_TOOLS, ...this.#plugins].find((tool) => tool.name === name)
  }

  /** Returns the function that stops it. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** Before a server starts. */
  async open(): Promise<void> {
    await this.ready()
    for (const problem of this.problems) console.error(problem)
    checkSelection(this.all(), this.selection)
  }

  async ready(): Promise<void> {
    const { selection } = this
    const mayRunCode = selectTools([reloadTools], { ...selection, tools: 'all' }).length > 0
    // A plug-in that nobody has loaded yet would be in `system`, or be named by itself.
    const isWanted =
      selectTools([{ ...reloadTools, name: '?' }], selection).length > 0 ||
      unknownName(this.builtIn, selection) !== undefined
    if (mayRunCode && isWanted) await (this.#loading ?? this.reload())
  }

  reload(signal?: AbortSignal): Promise<ToolInfo[]> {
    const load = async (): Promise<ToolInfo[]> => {
      const taken = [...RESERVED, ...this.builtIn.flatMap((tool) => [tool.name, tool.toolset])]
      const { plugins, problems } = await loadPlugins(path.join(this.configFolder(), 'tools'), taken, signal)
      if (signal?.aborted) throw cancelled()
      this.problems = problems
      this.adopt(plugins)
      return plugins
    }
    // In turn, so that a slow earlier load cannot win.
    const loaded = Promise.resolve(this.#loading).then(load)
    this.#loading = loaded.catch((error) => this.problems.push(`Plug-ins were not loaded: ${error.message}`))
    return loaded
  }

  adopt(plugins: Plugin[]): void {
    this.#plugins = plugins
    this.#offered = undefined
    for (const listener of this.#listeners) listener()
  }
}
