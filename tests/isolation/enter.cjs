// Loading this file moves the process into a throwaway home.
'use strict';

exports.throwawayHome = require('./environment.cjs').enterThrowawayHome();
