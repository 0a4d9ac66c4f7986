import { GeminiCli } from './rig/gemini-cli.mjs';
import { testSourceAndFork } from './source-and-fork.mjs';

testSourceAndFork(new GeminiCli(), {
  writtenTo: [/chats\/session-/, /chats\/[\w-]{36}\//, /logs\.json/, /shell_history/, /checkpoint-/, /tool-outputs\//],
  keyIn: [/chats\/session-/, /logs\.json/, /tool-outputs\//],
});
