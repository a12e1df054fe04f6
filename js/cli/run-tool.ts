// One tool call from the command line.
import { messageOf, UsageError } from '../errors'
import type { Plugin } from '../plugins/load'
import { coerce, Runtime } from '../runtime'
import { type Answer, isReadOnly, structured, type ToolInfo } from '../tool'
import { type CommandLine, toolInput } from './arguments'
import { type Flags, isOn, settingsFrom } from './options'

interface CommandResult {
  exit_code?: number
  matched: boolean
  undo_id?: string
  changes?: string[]
}

/** Where a person at a terminal wants something else than a model does. */
const DEFAULTS: Record<string, object> = { read_symbol: { optimize: true } }

/** Arguments that do not fit the tool are a wrong call, not a failed one. */
export function checkedInput(tool: ToolInfo, line: CommandLine): Record<string, unknown> {
  if (isOn(line.flags['read-only']) && !isReadOnly(tool)) {
    throw new UsageError(`${tool.name} is not allowed under --read-only.`)
  }
  try {
    return coerce(tool, { ...DEFAULTS[tool.name], ...toolInput(tool, line) })
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}

export function interruption(): AbortSignal {
  const interrupt = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort())
  return interrupt.signal
}

export const print = (answer: Answer, flags: Flags): void =>
  console.log(isOn(flags.json) ? JSON.stringify(structured(answer)) : answer.text)

/** Resolves to the exit status. */
export async function runTool(tool: ToolInfo, line: CommandLine): Promise<number> {
  const [settings, input] = [settingsFrom(line.flags), checkedInput(tool, line)]
  const wantsData = isOn(line.flags.json)
  const runsCommand = tool.name === 'execute_command'
  const isCheck = tool.name === 'check_changes'
  const echoOutput = runsCommand && !wantsData && !input.detach
  const runtime = new Runtime({ ...settings.runtime, oneShot: true, echoOutput })
  try {
    if ('file' in tool) runtime.toolbox.adopt([tool as Plugin])
    const options = { wantsData: wantsData || runsCommand || isCheck, hasNoDeadline: true, signal: interruption() }
    const answer = await runtime.connect(settings.cwd, true).call(tool.name, input, options)
    if (!echoOutput) print(answer, line.flags)
    if (!runsCommand) return isCheck && !(answer.data as { ok: boolean }).ok ? 1 : 0
    const { exit_code, matched, undo_id, changes = [] } = answer.data as CommandResult
    // A script that reads the command's output gets nothing else.
    if (echoOutput && process.stderr.isTTY) {
      for (const line of undo_id ? [...changes, `Undo id: ${undo_id}.`] : changes) console.error(`--- ${line}`)
    }
    // It is ended as this process leaves, and `timeout` uses 124 for that.
    return exit_code ?? (matched || input.detach ? 0 : 124)
  } finally {
    await runtime.close()
  }
}
