__turbopack_load_page_chunks__("/findings", [
  "static/chunks/1fujq2l6wyfle.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
