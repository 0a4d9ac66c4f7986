'use strict';

const fs = require('node:fs');
const path = require('node:path');

/** @typedef {{call(request: string): Promise<string>}} Addon */

const PLATFORM = `${process.platform}-${process.arch}`;

/** @type {Addon | undefined} */
let loaded;

/**
 * Where the addon for a platform, such as `darwin-arm64`, lies in this package.
 * @param {string} platform
 * @returns {string}
 */
function addonPath(platform = PLATFORM) {
  return path.join(__dirname, '..', 'prebuilds', `session_delete.${platform}.node`);
}

/**
 * Loads the addon on first use, so that importing the package works on any platform.
 * @returns {Addon}
 */
function loadAddon() {
  if (loaded) return loaded;
  // A bundler copies this code into a file of its own, and leaves the addon behind.
  if (typeof __filename !== 'string' || path.basename(__filename) !== 'addon.js') {
    throw new Error('session-delete has a native addon, and cannot be bundled. Mark the package external in your bundler.');
  }
  const file = addonPath();
  try {
    loaded = /** @type {Addon} */ (require(file));
    return loaded;
  } catch (cause) {
    const problem = fs.existsSync(file) ? `does not load (${cause})` : 'is missing';
    throw new Error(
      `The session-delete addon for ${PLATFORM} ${problem}: ${file}. To build it, install Rust and a C compiler, ` +
        'run `npm pack` in a checkout of session-delete on this platform, and install that tarball.',
      { cause },
    );
  }
}

module.exports = { addonPath, loadAddon };
