/** `npm run test:thorough` also runs the slow tests that `npm test` has no time for, and more of them on both databases. */
export const IS_THOROUGH = Boolean(process.env.SUTURE_TEST_THOROUGH);
