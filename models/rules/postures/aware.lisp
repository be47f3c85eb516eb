;;; The aware posture: upright at a moderate pace with a pause now and then, and in bounds once it has seen an enemy.
;;; It plans the legs of legs.lisp, which is loaded first.

(clear-all)

(define-model aware
  (sgp :esc t)

  (chunk-type crossing destination step alerted speed stance stray length rest cover)
  (define-chunks plan planned)

  (p advance
     =goal> step plan alerted nil
     ==>
     =goal> step planned speed 2.2 stance standing stray 0.12 length 47 rest nil)

  (p advance-and-pause
     =goal> step plan alerted nil
     ==>
     =goal> step planned speed 2.2 stance standing stray 0.12 length 47 rest 27 cover crouching)

  (p bound
     =goal> step plan alerted t
     ==>
     =goal> step planned speed 2.8 stance standing stray 0.3 length 42 rest 33 cover crouching))
