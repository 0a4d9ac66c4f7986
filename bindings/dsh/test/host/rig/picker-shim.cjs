// The 0.2.1rc2 wheel lacks a package from which DSH's workspace controller imports one error class.
// Without it there is no sidebar to test, so supply the class when the package cannot be found.
const MISSING = '@deepseek-ai/dsh-host-directory-picker';

require('node:module').registerHooks({
  resolve(specifier, context, next) {
    try {
      return next(specifier, context);
    } catch (error) {
      if (specifier !== MISSING) throw error;
      return { url: 'data:text/javascript,export class DirectoryPickerError extends Error {}', shortCircuit: true };
    }
  },
});
