// Modules that DSH or the bundler supplies.

declare module '@deepseek-ai/dsh-typert-protocol' {
  export class TypertRemoteService {
    constructor(ctx: object, name: string);
  }
  export function Remote(method: unknown, context: { name: string; addInitializer(run: () => void): void }): void;
}

// These change without notice, so look at them again for each new DSH.
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ComponentProps, FC, ReactNode } from 'react';

  export const Button: FC<ComponentProps<'button'> & { variant: 'outline'; size: 'sm' | 'md' }>;
  export const Checkbox: FC<{ checked: boolean; onChange(checked: boolean): void; label: string }>;
  export const Input: FC<ComponentProps<'input'> & { icon: ReactNode }>;
  export const MenuItemButton: FC<{
    danger: boolean;
    separatorBefore: boolean;
    icon: ReactNode;
    shortcut?: object;
    onSelect(): void;
    children: ReactNode;
  }>;
  export const IconCloseOutlineRegular: FC<{ size?: number }>;
  export const IconSearchOutlineRegular: FC<{ size?: number }>;
  export const IconTrashOutlineRegular: FC<{ size?: number }>;
}

declare module '*.css' {
  const text: string;
  export default text;
}
