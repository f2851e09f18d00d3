/** Safari, and every browser on iOS. A worker cannot tell an iPad from a Mac. */
export const IS_WEBKIT =
  /AppleWebKit/.test(navigator.userAgent) && !/Chrome\//.test(navigator.userAgent);
