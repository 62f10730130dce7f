__turbopack_load_page_chunks__("/graph", [
  "static/chunks/18-mypbw6a9ak.js",
  "static/chunks/301o42uhb9kua.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
