;;; Learning which of three keys goes with each of some pictures, from being told right or wrong: the task of Collins
;;; and Frank (2012). One call of `trial` is one row of data.
;;;
;;; The model tries to remember an earlier trial with the picture. Such episodes decay, and the more of them a block
;;; has, the less activation the block spreads to each. A right key that is remembered rules out the others, and a wrong
;;; one rules out itself. For a new picture, the model tries to remember which key it usually starts with. Habits then
;;; choose among the keys that are left: there is a production for each picture and key, which gains utility when used.
;;; Try `mindfield likelihood keys --trial trial --data models/keys.csv --response choice --by subject`.
(clear-all)

(defparameter *right* 12 "The reward for a right key.")
(defparameter *wrong* 12 "The reward for a wrong key. While it equals the other, a habit forms whatever the outcome.")
(defparameter *opening* 0.5 "The retrieval threshold for the key to start with. A high one leaves that to chance.")

(defvar *block* nil "The block that is under way, and the chunk that stands for it.")
(defvar *pictures* nil "Each stimulus of this block, with its number in the order of first sight.")
(defvar *habits* 0 "How many pictures have productions.")

(define-model keys
  ;; Only choices are modelled, so retrievals take no time. Only doing a trial strengthens its memory.
  (sgp :v nil :esc t :lf 0 :ignore-buffers (retrieval imaginal)
       :bll 0.5 :ol nil :rt -1.5 :ans 0.6 :mas 2.2 :nsji t :imaginal-activation 1.2
       :ul t :egs 1 :alpha 0.08)

  (chunk-type trial block picture is-new step not-this nor-that key result)
  (chunk-type opening first-key)
  (chunk-type context block)
  (define-chunks start recall choose correct wrong)
  (declare-buffer-usage goal trial :all)

  (p see-new
     =goal> isa trial step start is-new t
     !bind! =threshold *opening*
   ==>
     =goal> step recall
     +retrieval> isa opening - first-key nil :rt-value =threshold)

  (p see-again
     =goal> isa trial step start is-new nil block =block picture =picture
   ==>
     =goal> step recall
     +retrieval> isa trial block =block picture =picture)

  (p remember-opening
     =goal> isa trial step recall
     =retrieval> isa opening first-key =key
     !bind! =next (1+ (mod =key 3))
     !bind! =other (1+ (mod =next 3))
   ==>
     =goal> step choose not-this =next nor-that =other)

  (p remember-right
     =goal> isa trial step recall
     =retrieval> isa trial result correct key =key
     !bind! =next (1+ (mod =key 3))
     !bind! =other (1+ (mod =next 3))
   ==>
     =goal> step choose not-this =next nor-that =other)

  (p remember-wrong
     =goal> isa trial step recall not-this nil
     =retrieval> isa trial result wrong block =block picture =picture key =key
   ==>
     =goal> not-this =key
     +retrieval> isa trial block =block picture =picture - key =key)

  (p remember-wrong-again
     =goal> isa trial step recall not-this =first
     =retrieval> isa trial result wrong key =key
   ==>
     =goal> step choose nor-that =key)

  (p remember-nothing
     =goal> isa trial step recall
     ?retrieval> buffer failure
   ==>
     =goal> step choose)

  ;; A chunk that leaves the goal buffer enters memory, or strengthens its like there.
  (p note-episode
     =goal> isa trial result =result is-new nil
   ==>
     -goal>)

  (p note-first-episode
     =goal> isa trial result =result is-new t key =key
   ==>
     =goal> is-new nil
     +goal> isa opening first-key =key)

  (p note-opening
     =goal> isa opening first-key =key
   ==>
     -goal>)

  (setf *block* nil *pictures* nil *habits* 0))

(defun add-habits (picture)
  (dolist (key '(1 2 3))
    (p-fct `(,(intern (format nil "PRESS-~a-FOR-~a" key picture))
             =goal> isa trial step choose picture ,picture - not-this ,key - nor-that ,key
             ==>
             =goal> step nil key ,key not-this nil nor-that nil))))

(defun begin-block (block)
  "Every picture is new, so no habit applies to it."
  (setf *block* (cons block (first (define-chunks-fct (list (list (new-name-fct "BLOCK"))))))
        *pictures* nil)
  (set-buffer-chunk 'imaginal (list 'block (cdr *block*)))
  (spp :u 0))

(defun add-picture (stimulus)
  (let ((number (1+ (length *pictures*))))
    (push (cons stimulus number) *pictures*)
    (when (> number *habits*) (add-habits (incf *habits*)))
    number))

(defun trial (&key (block (error "`keys` needs a column `block`"))
                   (stimulus (error "`keys` needs a column `stimulus`"))
                   (right (error "`keys` needs a column `right`, with the right key"))
              &allow-other-keys)
  "Shows a picture, and gives feedback half a second later. A trial lasts two seconds."
  (unless (member right '(1 2 3)) (error "The keys are 1, 2 and 3, but the right key here is ~a" right))
  (unless (and *block* (equal block (car *block*))) (begin-block block))
  (let ((start (mp-time))
        (known (cdr (assoc stimulus *pictures* :test #'equal))))
    (goal-focus-fct `(block ,(cdr *block*) picture ,(or known (add-picture stimulus)) is-new ,(not known) step start))
    (run 0.4)
    (let ((key (buffer-slot-value 'goal 'key)))
      (trigger-reward (if (eql key right) *right* *wrong*))
      (run-until-time (+ start 0.5))
      (mod-focus-fct (list 'result (if (eql key right) 'correct 'wrong)))
      (run-until-time (+ start 2))
      (list :choice key))))
