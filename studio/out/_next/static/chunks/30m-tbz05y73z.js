__turbopack_load_page_chunks__("/session", [
  "static/chunks/447w_2ke_rb8h.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/1zmgfr5yijekt.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
