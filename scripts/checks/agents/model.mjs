// A scripted model on loopback, which speaks the APIs of Anthropic, OpenAI and Google.
import { once } from 'node:events'
import http from 'node:http'

/**
 * A step is a tool's name, without its server's, and its input. A function is given the requests so far.
 * @typedef {[tool: string, input: any]} Call
 * @typedef {Call | ((turns: any[]) => Call)} Step
 * @typedef {{ prompts: (request: any) => unknown, turn: (request: any) => number, answer: (request: any, call: Call | undefined, id: string) => object[] }} Api
 */

/** @type {(names: string[], tool: string) => string} */
const fullName = (names, tool) =>
  names.find((name) => name === tool) ?? names.find((name) => name.endsWith(`_${tool}`)) ?? tool

/** @type {Api} */
const ANTHROPIC = {
  prompts: ({ messages }) => messages[0],
  turn: ({ messages }) => messages.filter((/** @type {any} */ it) => it.role === 'assistant').length,
  answer({ model, tools = [] }, call, id) {
    const name =
      call &&
      fullName(
        tools.map((/** @type {any} */ it) => it.name),
        call[0],
      )
    const usage = { input_tokens: 1, output_tokens: 1 }
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
      {
        type: 'content_block_start',
        index: 0,
        content_block: call ? { type: 'tool_use', id: `toolu_${id}`, name, input: {} } : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: call
          ? { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) }
          : { type: 'text_delta', text: 'Done.' },
      },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]
  },
}

/** @type {Api} */
const OPENAI = {
  prompts: ({ input }) => input,
  turn: ({ input }) => input.filter((/** @type {any} */ it) => it.type?.endsWith('_call')).length,
  answer(_, call, id) {
    // Codex gives its model one tool, which runs a script that calls the others.
    const script = ([name, input] = ['', '']) =>
      `const tool = ALL_TOOLS.find(({ name }) => name.endsWith('${name}')); text(await tools[tool.name](${JSON.stringify(input)}))`
    const item = call
      ? { type: 'custom_tool_call', call_id: id, name: 'exec', input: script(call) }
      : { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: 'Done.' }] }
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ]
  },
}

/** @type {Api} */
const GOOGLE = {
  prompts: ({ contents }) => contents,
  turn: ({ contents }) =>
    contents.filter((/** @type {any} */ it) => it.parts.some((/** @type {any} */ part) => part.functionCall)).length,
  answer({ tools = [] }, call) {
    const names = tools
      .flatMap((/** @type {any} */ it) => it.functionDeclarations ?? [])
      .map((/** @type {any} */ it) => it.name)
    const part = call ? { functionCall: { name: fullName(names, call[0]), args: call[1] } } : { text: 'Done.' }
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }]
  },
}

/**
 * Each script is keyed by a word of its agent's prompt. `turns` gets the requests of each.
 * @param {Record<string, Step[]>} scripts
 */
export async function startModel(scripts) {
  /** @type {Record<string, any[]>} */
  const turns = Object.fromEntries(Object.keys(scripts).map((word) => [word, []]))
  let count = 0
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString()
    const url = request.url ?? ''
    const api = /messages(\?|$)/.test(url)
      ? ANTHROPIC
      : url.includes('responses')
        ? OPENAI
        : url.includes('streamGenerate')
          ? GOOGLE
          : undefined
    if (!api || request.method !== 'POST') return void response.writeHead(404).end('{}')
    const asked = JSON.parse(body)
    // A request with no tools is for a title or a summary.
    const word =
      Object.keys(scripts).find(
        (it) => (api === OPENAI || asked.tools?.length) && JSON.stringify(api.prompts(asked)).includes(it),
      ) ?? ''
    turns[word]?.push(asked)
    const step = scripts[word]?.[api.turn(asked)]
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of api.answer(asked, typeof step === 'function' ? step(turns[word] ?? []) : step, `m${++count}`))
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    response.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  return { url: `http://127.0.0.1:${port}`, turns, close: () => server.close().closeAllConnections() }
}
