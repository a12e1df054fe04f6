// Questions for a model behind an OpenAI-compatible endpoint.
import { ToolError, UsageError } from '../errors'
import { type Answer, objectOf, type ScriptTool, type ToolContext } from '../tool'
import { requestJson } from './request'
import { addon } from '../native'
import { placeOf, redactor, setting, unset } from './settings'

const SENT_FAILURES = 5
const DEBUGGING = 'You are helping to debug a program. Name the likeliest cause, then the smallest fix. Be brief.'
const ENDINGS: Record<string, string> = {
  length: 'The model stopped at its length limit, so the answer is incomplete.',
  content_filter: "The service's content filter cut the answer.",
}

const outputSchema = objectOf({ answer: 'string', 'model?': 'string' })

async function ask(question: string, context: ToolContext, { system = '', model = '' }): Promise<Answer> {
  if (!setting('modelUrl', context)) {
    throw unset('modelUrl', 'the base address of an OpenAI-compatible API, which often ends in /v1', context)
  }
  const [key, redact] = [setting('modelKey', context), redactor(context)]
  model ||= setting('model', context)
  const messages = [
    ...(system ? [{ role: 'system', content: system }] : []),
    { role: 'user', content: redact(question) },
  ]
  const reply = await requestJson(
    {
      service: 'The model endpoint',
      urlSetting: 'modelUrl',
      keySetting: 'modelKey',
      path: '/chat/completions',
      headers: key ? { authorization: `Bearer ${key}` } : {},
      body: { ...(model && { model }), messages, stream: false },
      advice: {
        404: `Check ${placeOf('modelUrl', context)}, and the model's name.`,
        ...(!model && { 400: `If it wants a model's name, set ${placeOf('model', context)}.` }),
      },
    },
    context,
  )
  const { message, finish_reason } = Object(reply.choices?.[0])
  const parts = [message?.content ?? message?.refusal]
    .flat()
    .map((part) => (typeof part === 'string' ? part : (part?.text ?? '')))
  const [answer, ending] = [redact(parts.join('').trim()), ENDINGS[finish_reason]]
  if (!answer) throw new ToolError('UNAVAILABLE', `The model endpoint gave an empty answer. ${ending ?? ''}`.trim())
  const data = { answer, ...(typeof reply.model === 'string' && { model: redact(reply.model) }) }
  return { text: ending ? `${answer}\n--- ${ending}` : answer, data }
}

export const askModel: ScriptTool<{ message: string; model?: string }> = {
  name: 'ask_model',
  toolset: 'assist',
  effect: 'ask',
  description: "Ask the user's other model for a second opinion. It sees only this message.",
  inputSchema: objectOf({
    message: 'string',
    'model?': { type: 'string', description: 'Default: the configured one' },
  }),
  outputSchema,
  async run({ message, model }, context) {
    if (!message.trim()) throw new UsageError('message is blank.')
    return ask(message, context, { model })
  },
}

interface Trouble {
  problem: string
  file_path?: string
  line_start?: number
  line_end?: number
}

async function excerpt(
  { file_path, line_start, line_end }: Trouble,
  context: ToolContext,
): Promise<string | undefined> {
  if (!file_path && (line_start ?? line_end) !== undefined)
    throw new UsageError('line_start and line_end need file_path.')
  if (!file_path) return undefined
  const offset = line_start ?? 1
  if (offset < 1 || (line_end ?? offset) < offset)
    throw new UsageError('Lines count from 1, and line_end must not be before line_start.')
  const length = line_end === undefined ? undefined : line_end - offset + 1
  const { text, data } = await context.call('read_file', { path: file_path, offset, length, line_numbers: true })
  if (Object(data).kind !== 'text') throw new ToolError('UNSUPPORTED', `${file_path} is not text.`)
  if (!addon().isCredentialFile(file_path)) return text
  const lines = addon().maskSecrets(Object(data).content, file_path).split('\n')
  return [text.split('\n')[0], ...lines.map((line, index) => `${offset + index}: ${line}`)].join('\n')
}

export const debugAssist: ScriptTool<Trouble> = {
  name: 'debug_assist',
  toolset: 'assist',
  effect: 'ask',
  description:
    "When stuck, ask the user's other model. It is sent the problem, the lines named, and the latest failed calls.",
  inputSchema: objectOf({
    problem: 'string',
    'file_path?': 'string',
    'line_start?': 'integer',
    'line_end?': 'integer',
  }),
  outputSchema,
  async run(trouble, context) {
    if (!trouble.problem.trim()) throw new UsageError('problem is blank.')
    const code = await excerpt(trouble, context)
    const failures = context.calls
      .filter(({ failure, tool }) => failure && tool !== debugAssist.name && tool !== askModel.name)
      .slice(-SENT_FAILURES)
      .map((call) => addon().maskSecrets(`${call.tool} ${call.arguments}\n${call.failure}`))
    const sections = [
      `Problem: ${trouble.problem}`,
      code,
      failures.length && `Recent failed calls:\n${failures.join('\n\n')}`,
    ]
    const answer = await ask(sections.filter(Boolean).join('\n\n'), context, { system: DEBUGGING })
    const lines = /^=== (\d+):(\d+):(.*) ===/.exec(code ?? '')?.slice(1)
    const sent = [
      'the problem',
      lines && `lines ${lines[0]}-${lines[1]} of ${lines[2]}`,
      `failed calls: ${failures.length}`,
    ]
    return { ...answer, text: `${answer.text}\n--- Sent ${sent.filter(Boolean).join(', ')}.` }
  },
}
