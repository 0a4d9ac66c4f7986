// Modules that DSH or the bundler supplies.

declare module '@deepseek-ai/dsh-typert-protocol' {
  export class TypertRemoteService {
    constructor(ctx: object, name: string);
  }
  export function Remote(method: unknown, context: { name: string; addInitializer(run: () => void): void }): void;
}

declare module '*.css' {
  const text: string;
  export default text;
}
