// Node, which imports the package to render a page on the server, has none.
const userAgent = globalThis.navigator?.userAgent ?? "";

/** Safari, and every browser on iOS. A worker cannot tell an iPad from a Mac. */
export const IS_WEBKIT = /AppleWebKit/.test(userAgent) && !/Chrome\//.test(userAgent);
