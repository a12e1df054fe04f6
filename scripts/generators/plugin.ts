// The Claude Code plug-in, and the marketplace of one through which it is installed.
import { claudeCodeHooks } from '../../js/hooks'
import { description, license, name, version } from '../../package.json'

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`
const maker = { name: `The ${name} project` }

export const claudeCodePlugin = (): Record<string, string> => ({
  '.claude-plugin/marketplace.json': json({
    name,
    description,
    owner: maker,
    plugins: [{ name, source: './plugin', description }],
  }),
  'plugin/.claude-plugin/plugin.json': json({ name, version, description, author: maker, license }),
  'plugin/.mcp.json': json({ mcpServers: { [name]: { command: 'npx', args: ['-y', `${name}@${version}`] } } }),
  'plugin/hooks/hooks.json': json({ hooks: claudeCodeHooks(`plugin:${name}:${name}`) }),
})
