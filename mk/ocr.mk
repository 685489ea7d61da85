# ocr
