;;; The careless posture: a slow, upright walk, whoever is about.
;;; It plans the legs of legs.lisp, which is loaded first.

(clear-all)

(define-model careless
  (sgp :esc t)

  (chunk-type crossing destination step alerted speed stance stray length rest cover)
  (define-chunks plan planned)

  (p stroll
     =goal> step plan
     ==>
     =goal> step planned speed 1.2 stance standing stray 0.06 length 48 rest nil))
