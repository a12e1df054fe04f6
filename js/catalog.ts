// Every built-in tool, and which of them a server offers.
import { askModel, debugAssist } from './assist/model'
import { webSearch } from './assist/search'
import { UsageError } from './errors'
import { importSymbol } from './import-symbol/tool'
import { addon } from './native'
import { getRecentToolCalls } from './system/calls'
import { getConfig, systemInfo, utilsDebug } from './system/facts'
import { listTools, reloadTools } from './system/registry'
import { isDebugging, isReadOnly, type ScriptTool, type ToolInfo, toolsetsOf } from './tool'

export const SCRIPT_TOOLS: ScriptTool[] = [
  importSymbol,
  listTools,
  reloadTools,
  getConfig,
  systemInfo,
  getRecentToolCalls,
  utilsDebug,
  debugAssist,
  askModel,
  webSearch,
]

export const DEFAULT_TOOLSETS = ['code', 'edit', 'files', 'process', 'notify']

/** Grouped by toolset. */
export function catalog({ withOutputs = false } = {}): (ToolInfo | ScriptTool)[] {
  const tools: ToolInfo[] = [...JSON.parse(addon().catalog(withOutputs)), ...SCRIPT_TOOLS]
  return toolsetsOf(tools).flatMap((toolset) => tools.filter((tool) => tool.toolset === toolset))
}

export interface Selection {
  /** As given to `--tools`. */
  tools?: string
  readOnly?: boolean
  /** What the transport can offer safely. */
  allows?: (tool: ToolInfo) => boolean
}

const wordsOf = ({ tools = 'default' }: Selection): string[] => tools.split(/[\s,]+/).filter(Boolean)

const nameIn = (word: string): string => word.replace(/^[-+]/, '')

export function selectTools(all: ToolInfo[], selection: Selection): ToolInfo[] {
  const { readOnly, allows = () => true } = selection
  const words = wordsOf(selection)
  const chosen = new Set(all.filter((tool) => tool === utilsDebug && isDebugging()))
  // A list that only takes away starts from the default.
  for (const word of words.every((word) => word.startsWith('-')) ? ['default', ...words] : words) {
    const named = all.filter((tool) => isNamedBy(nameIn(word), tool))
    for (const tool of named) chosen[word.startsWith('-') ? 'delete' : 'add'](tool)
  }
  return all.filter((tool) => chosen.has(tool) && (!readOnly || isReadOnly(tool)) && allows(tool))
}

export const unknownName = (all: ToolInfo[], selection: Selection): string | undefined =>
  wordsOf(selection)
    .map(nameIn)
    .find((name) => !all.some((tool) => isNamedBy(name, tool)))

export function checkSelection(all: ToolInfo[], selection: Selection): void {
  const name = unknownName(all, selection)
  if (name === undefined) return
  const toolsets = toolsetsOf(all).join(', ')
  throw new UsageError(
    `--tools: '${name}' is no tool or toolset. Use default, all, core, lean, ${toolsets}, or a tool's name.`,
  )
}

function isNamedBy(word: string, tool: ToolInfo): boolean {
  if (tool === utilsDebug && !isDebugging()) return word === tool.name
  if (word === 'default') return DEFAULT_TOOLSETS.includes(tool.toolset)
  if (word === 'core') return tool.isCore === true
  if (word === 'lean') return tool.isLean === true
  return word === 'all' || word === tool.toolset || word === tool.name
}
