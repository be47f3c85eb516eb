;; `pp` breaks a long form as the Lisp printer does.
(add-act-r-command "a command's name" nil)
(define-model m
  (sgp :style-warnings nil)
  (chunk-type job word)
  (p long
    =goal> word =word
    !eval! (or (string= =word "a word that is really rather long") (string= =word "and another that is no shorter"))
    !bind! =size (if (> (length =word) 1000000000000000000000000) (list 1111111111111111111111111 2222222222222) 3)
    !eval! (progn (print "the first of two things that are printed here") (print "and the second of them") 1)
    !eval! (when (equal "the first of two things that are printed here" =word) (print "and the second") 1)
    !eval! (format t "a control string that takes up most of the line" =word =word (list "and more than that" 2) 4)
    !eval! ("a command's name" (list "with an argument that does not fit on its line" =word =word))
    ==>
    !output! (several words that go on and on until they have passed the margin of the page =word))
  (pp))
