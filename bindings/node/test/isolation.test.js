'use strict';

const { test } = require('node:test');

const { assertEachTestLoads, assertIsolates } = require('../../../tests/isolation/checks.cjs');
require('./support/home.js');

test("the tests leave the user's home behind", () => assertIsolates(require.resolve('./support/home.js')));

test('every test file is isolated', () => assertEachTestLoads(__dirname, /require\('\.\/support\/home\.js'\)/));
