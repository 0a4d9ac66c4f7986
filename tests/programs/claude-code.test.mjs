import { ClaudeCode } from './rig/claude-code.mjs';
import { testThreeConversations } from './three-conversations.mjs';

testThreeConversations(new ClaudeCode(), {
  howToClose: /\b(close|exit|quit)\b/i,
  // Its settings, with their backups, and a built-in plugin note the id that was used last.
  keepsIds: /^\.claude(\.json$|\/backups\/|\/plugins\/store\/)/,
});
