// The latest calls of one runtime, in memory only.
import { messageOf } from './errors'
import { addon } from './native'
import { type Answer, type RecordedCall, shorten } from './tool'

const MAX_CALLS = 200
const MAX_VALUE_CHARS = 120
const MAX_ITEMS = 10
const MAX_TEXT_CHARS = 600

/** Never inside a word: secrets are hidden later by their whole text, which a part of one would escape. */
const cut = (text: string, limit: number): string =>
  text.length > limit ? shorten(text, limit).replace(/[\w.~+/=:-]*…$/, '…') : text

const tail = (text: string, limit: number): string =>
  text.length > limit ? text.slice(-limit).replace(/^\S*/, '…') : text

/** A call that names a credential file, in a path, a command or a patch, may have its values in any text. */
const namesCredentials = (input: unknown): boolean =>
  Object.values(input ?? {})
    .flat()
    .flatMap((value) => (typeof value === 'string' ? value.slice(0, MAX_TEXT_CHARS).split(/[\s"'<>=;|]+/) : []))
    .some((word) => word.length > 3 && addon().isCredentialFile(word))

/** A command's `env` is where its passwords go. */
function brief(key: string, value: unknown): unknown {
  if (key === 'env') return '(hidden)'
  return typeof value === 'string'
    ? cut(value, MAX_VALUE_CHARS)
    : Array.isArray(value)
      ? value.slice(0, MAX_ITEMS)
      : value
}

function describe(input: unknown, hidesTexts: boolean): string {
  const isShown = (value: unknown): boolean =>
    !hidesTexts || typeof value !== 'string' || (!/\s/.test(value) && addon().isCredentialFile(value))
  try {
    return JSON.stringify(input ?? {}, (key, value) => (isShown(value) ? brief(key, value) : '(hidden)'))
  } catch {
    return '(not JSON)'
  }
}

/** A copy, since a slice would keep the whole string alive. */
const keep = (text: string): string => Buffer.from(cut(text, MAX_TEXT_CHARS)).toString()

export class CallHistory {
  readonly calls: RecordedCall[] = []

  constructor(private readonly logs = false) {}

  async record(tool: string, input: unknown, running: Promise<Answer>): Promise<Answer> {
    const start = Date.now()
    let failure: string | undefined
    try {
      const answer = await running
      const exit = /^PID \d+ (exited [1-9]\d*)/.exec(answer.text)
      if (exit) failure = `${exit[1]}\n${tail(answer.text.slice(exit[0].length), MAX_TEXT_CHARS - 20).trim()}`
      return answer
    } catch (error) {
      failure = messageOf(error)
      throw error
    } finally {
      const milliseconds = Date.now() - start
      const hidesTexts = namesCredentials(input)
      if (hidesTexts) failure &&= '(hidden: the call names a credential file)'
      const sent = keep(describe(input, hidesTexts))
      const call = { time: new Date(start).toISOString(), tool, arguments: sent, milliseconds }
      if (this.calls.push(failure ? { ...call, failure: keep(failure) } : call) > MAX_CALLS) this.calls.shift()
      // Clients keep stderr in files, so no argument or reply goes there.
      if (this.logs) console.error(`${call.time} ${tool} ${failure ? 'failed' : 'ok'} in ${milliseconds} ms`)
    }
  }
}
